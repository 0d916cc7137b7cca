package org.splicesig.internal.keyfile;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.splicesig.internal.crypto.Der;
import org.splicesig.internal.crypto.DsaKeys;
import org.splicesig.internal.crypto.EcdsaKeys;
import org.splicesig.internal.crypto.KeyInfo;
import org.splicesig.internal.crypto.RsaKeys;
import org.splicesig.keys.KeyFormatException;

/** Reads ASN.1 structures by their shape: DER has no label, and PEM labels are often wrong. */
record DerReader(Passphrase passphrase, KeyCollector collector) {
  /** Tells a sequence from text that happens to start with the digit zero. */
  static boolean looksLikeDer(byte[] bytes) {
    if (bytes.length < 5 || bytes[0] != 0x30) {
      return false;
    }
    int length = bytes[1] & 0xff;
    return length >= 0x80
        ? length <= 0x84
        : bytes[2] == 0x02 || bytes[2] == 0x06 || (bytes[2] == 0x30 && bytes[4] == 0x06);
  }

  /** Reads structures end to end. An editor may have left a line end after the last. */
  void readAll(byte[] der) throws IOException {
    int end = der.length;
    while (end > 0 && (der[end - 1] == '\n' || der[end - 1] == '\r')) {
      end--;
    }
    ByteArrayInputStream rest = new ByteArrayInputStream(der);
    ASN1InputStream in = new ASN1InputStream(rest, der.length);
    do {
      read(ASN1Sequence.getInstance(in.readObject()));
    } while (der.length - rest.available() < end);
  }

  void read(ASN1Sequence fields) throws KeyFormatException {
    String shape = shape(fields);
    if (shape.equals("SB")) {
      collector.add(KeyInfo.publicHalf(fields));
    } else if (shape.startsWith("ISO")) {
      collector.add(KeyInfo.privateHalf(fields));
    } else if (shape.equals("SO")) {
      collector.add(
          KeyInfo.privateHalf(
              passphrase.open("an encrypted PKCS#8 key", kdf -> Pbe.decryptKey(kdf, fields))));
    } else if (shape.startsWith("IO")) {
      collector.add(EcdsaKeys.fromSec1(fields, null));
    } else if (shape.startsWith("IIIIIIIII")) {
      collector.add(RsaKeys.fromPkcs1Private(fields));
    } else if (shape.equals("IIIIII")) {
      readTraditionalDsa(fields);
    } else if (shape.equals("II")) {
      readPair(fields);
    } else if (shape.equals("IS") || shape.equals("ISS")) {
      DamagedFiles.guard("a PKCS#12 file", () -> Pkcs12.read(fields, passphrase, collector));
    } else if (shape.equals("SSB")) {
      readSigned(fields);
    } else if (shape.equals("DT")) {
      collector.addOther(UnusableFiles.pkcs7("-inform DER "));
    } else if (shape.equals("III") || shape.startsWith("ISSOI")) {
      collector.addOther(UnusableFiles.parameters());
    } else {
      throw UnusableFiles.notAKey("ASN.1 data of some other kind");
    }
  }

  private void readTraditionalDsa(ASN1Sequence fields) throws KeyFormatException {
    DsaKeys group =
        DsaKeys.in(Der.integer(fields, 1), Der.integer(fields, 2), Der.integer(fields, 3));
    collector.add(
        group
            .privateHalf(Der.integer(fields, 5))
            .matching(group.publicHalf(Der.integer(fields, 4))));
  }

  /** Two integers are an RSA public key, unless their sizes say otherwise. */
  private void readPair(ASN1Sequence fields) throws KeyFormatException {
    int first = Der.integer(fields, 0).bitLength();
    int second = Der.integer(fields, 1).bitLength();
    if (first <= 521 && second > 128) {
      throw UnusableFiles.notAKey("an ECDSA or DSA signature");
    }
    collector.add(RsaKeys.fromPkcs1Public(fields));
  }

  /** Certificates, requests and revocation lists differ only in the part that is signed. */
  private void readSigned(ASN1Sequence fields) {
    String signed = shape(ASN1Sequence.getInstance(fields.getObjectAt(0)));
    if (signed.startsWith("TISSSSS") || signed.startsWith("ISSSSS")) {
      collector.addCertificate(fields);
    } else if (signed.equals("ISST") || signed.equals("ISS")) {
      collector.addOther(UnusableFiles.request("-inform DER "));
    } else {
      collector.addOther(UnusableFiles.notAKey("a certificate revocation list"));
    }
  }

  /** Returns a letter for the type of each field. */
  private static String shape(ASN1Sequence fields) {
    StringBuilder shape = new StringBuilder();
    for (ASN1Encodable field : fields) {
      shape.append(letter(field));
    }
    return shape.toString();
  }

  private static char letter(ASN1Encodable field) {
    if (field instanceof ASN1Integer) {
      return 'I';
    } else if (field instanceof ASN1Sequence) {
      return 'S';
    } else if (field instanceof ASN1OctetString) {
      return 'O';
    } else if (field instanceof ASN1BitString) {
      return 'B';
    } else if (field instanceof ASN1ObjectIdentifier) {
      return 'D';
    }
    return field instanceof ASN1TaggedObject ? 'T' : '?';
  }
}
