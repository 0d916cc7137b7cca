package org.splicesig.internal.keyfile;

import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.CertBag;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.EncryptedData;
import org.bouncycastle.asn1.pkcs.MacData;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PBMAC1Params;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.Pfx;
import org.bouncycastle.asn1.pkcs.SafeBag;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.macs.HMac;
import org.bouncycastle.crypto.params.KeyParameter;
import org.splicesig.internal.crypto.KeyInfo;
import org.splicesig.keys.KeyFormatException;

/**
 * Reads PKCS#12 by RFC 7292. The JDK's key store will not do: it refuses passphrases beyond ASCII
 * and passes over keys that are stored unencrypted.
 */
final class Pkcs12 {
  private static final String FOUND = "a protected PKCS#12 file";

  private final List<ASN1Encodable> keys = new ArrayList<>();
  private final List<ASN1Sequence> certificates = new ArrayList<>();

  private Pkcs12() {}

  static void read(ASN1Sequence file, Passphrase passphrase, KeyCollector collector)
      throws KeyFormatException {
    Pfx pfx = Pfx.getInstance(file);
    Pkcs12 contents = passphrase.openPerhapsUnprotected(FOUND, kdf -> open(pfx, kdf));
    if (contents.keys.isEmpty() && contents.certificates.isEmpty()) {
      throw new KeyFormatException(
          "found a PKCS#12 file with no private key or certificate\n"
              + "List what it holds: openssl pkcs12 -in FILE -info -noout");
    }
    for (ASN1Encodable key : contents.keys) {
      collector.add(KeyInfo.privateHalf(key));
    }
    for (ASN1Sequence certificate : contents.certificates) {
      collector.addCertificate(certificate);
    }
  }

  private static Pkcs12 open(Pfx pfx, Kdf kdf) throws KeyFormatException, WrongPassphrase {
    byte[] safes = octets(pfx.getAuthSafe().getContent());
    if (pfx.getMacData() != null) {
      checkMac(pfx.getMacData(), safes, kdf);
    }
    Pkcs12 contents = new Pkcs12();
    for (ASN1Encodable element : ASN1Sequence.getInstance(safes)) {
      ContentInfo safe = ContentInfo.getInstance(element);
      if (safe.getContentType().equals(PKCSObjectIdentifiers.encryptedData)) {
        EncryptedData data = EncryptedData.getInstance(safe.getContent());
        byte[] encrypted = data.getContent().getOctets();
        contents.addBags(Pbe.decrypt(kdf, data.getEncryptionAlgorithm(), encrypted), kdf);
      } else {
        contents.addBags(ASN1Sequence.getInstance(octets(safe.getContent())), kdf);
      }
    }
    return contents;
  }

  /** The recursion is as shallow as the ASN.1, whose depth the parser has bounded. */
  private void addBags(ASN1Sequence bags, Kdf kdf) throws KeyFormatException, WrongPassphrase {
    for (ASN1Encodable element : bags) {
      SafeBag bag = SafeBag.getInstance(element);
      if (bag.getBagId().equals(PKCSObjectIdentifiers.keyBag)) {
        keys.add(bag.getBagValue());
      } else if (bag.getBagId().equals(PKCSObjectIdentifiers.pkcs8ShroudedKeyBag)) {
        keys.add(Pbe.decryptKey(kdf, bag.getBagValue()));
      } else if (bag.getBagId().equals(PKCSObjectIdentifiers.certBag)) {
        byte[] certificate = octets(CertBag.getInstance(bag.getBagValue()).getCertValue());
        certificates.add(ASN1Sequence.getInstance(certificate));
      } else if (bag.getBagId().equals(PKCSObjectIdentifiers.safeContentsBag)) {
        addBags(ASN1Sequence.getInstance(bag.getBagValue()), kdf);
      }
    }
  }

  private static void checkMac(MacData data, byte[] safes, Kdf kdf)
      throws KeyFormatException, WrongPassphrase {
    AlgorithmIdentifier algorithm = data.getMac().getAlgorithmId();
    HMac mac;
    if (algorithm.getAlgorithm().equals(PKCSObjectIdentifiers.id_PBMAC1)) {
      mac = pbmac1(PBMAC1Params.getInstance(algorithm.getParameters()), kdf);
    } else {
      Digest digest = Kdf.digest(algorithm);
      mac = new HMac(Kdf.digest(algorithm));
      mac.init(
          kdf.pkcs12(digest, data.getSalt(), data.getIterationCount())
              .generateDerivedMacParameters(8 * digest.getDigestSize()));
    }
    byte[] expected = new byte[mac.getMacSize()];
    mac.update(safes, 0, safes.length);
    mac.doFinal(expected, 0);
    if (!MessageDigest.isEqual(expected, data.getMac().getDigest())) {
      throw new WrongPassphrase();
    }
  }

  /** RFC 9579. A short key would let any passphrase pass, and a long one multiplies the work. */
  private static HMac pbmac1(PBMAC1Params parameters, Kdf kdf) throws KeyFormatException {
    AlgorithmIdentifier function = parameters.getKeyDerivationFunc();
    int keyBytes =
        PBKDF2Params.getInstance(function.getParameters()).getKeyLength().intValueExact();
    if (keyBytes < 20 || keyBytes > 64) {
      throw new IllegalArgumentException("PBMAC1 key length");
    }
    HMac mac = new HMac(Kdf.digest(parameters.getMessageAuthScheme()));
    mac.init(
        new KeyParameter(kdf.pbes2(function.getAlgorithm(), function.getParameters(), keyBytes)));
    return mac;
  }

  private static byte[] octets(ASN1Encodable value) {
    return ASN1OctetString.getInstance(value).getOctets();
  }
}
