package org.splicesig.internal.keyfile;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.splicesig.internal.crypto.Der;

/**
 * The parts of an X.509 certificate that say whose key it wraps, each as DER. Nothing is verified,
 * and the key is decoded only if it is wanted: a chain's authorities may use any algorithm.
 */
record Certificate(ByteBuffer issuer, ByteBuffer subject, ByteBuffer spki) {
  static Certificate of(ASN1Sequence certificate) {
    ASN1Sequence fields = ASN1Sequence.getInstance(certificate.getObjectAt(0));
    int serial = fields.getObjectAt(0) instanceof ASN1TaggedObject ? 1 : 0;
    return new Certificate(
        field(fields, serial + 2), field(fields, serial + 4), field(fields, serial + 5));
  }

  /**
   * Returns the distinct keys of the certificates that issued none of the others, in whatever order
   * they came. If names alone single out none, it returns them all.
   */
  static List<ByteBuffer> leafKeys(List<Certificate> certificates) {
    // Sorted sets, as a file can make every buffer's hash code collide.
    Set<ByteBuffer> issuers =
        certificates.stream()
            .filter(c -> !c.issuer.equals(c.subject))
            .map(Certificate::issuer)
            .collect(Collectors.toCollection(TreeSet::new));
    List<Certificate> leaves =
        certificates.stream().filter(c -> !issuers.contains(c.subject)).toList();
    Set<ByteBuffer> keys = new TreeSet<>();
    (leaves.isEmpty() ? certificates : leaves).forEach(c -> keys.add(c.spki));
    return List.copyOf(keys);
  }

  private static ByteBuffer field(ASN1Sequence fields, int index) {
    return ByteBuffer.wrap(Der.encode(ASN1Sequence.getInstance(fields.getObjectAt(index))));
  }
}
