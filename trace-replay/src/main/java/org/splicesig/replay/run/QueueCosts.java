package org.splicesig.replay.run;

/**
 * What virtual time charges to a core, in nanoseconds.
 *
 * @param seal one public-key signature
 * @param check one public-key check
 * @param hash hashing one node of a path, which is two SHA-256 blocks
 * @param bodyByte each byte of a long body
 * @param signBatch making a batch, apart from its seal and its messages
 * @param signMessage signing a message, apart from hashing its body
 * @param verifyHead verifying a batch's first message, apart from its check, path and body
 * @param verifyMessage verifying each later message of the batch, apart from hashing its body
 */
public record QueueCosts(
    double seal,
    double check,
    double hash,
    double bodyByte,
    double signBatch,
    double signMessage,
    double verifyHead,
    double verifyMessage) {

  /** Returns costs that count the format's hashes, and so depend on no measurement. */
  public static QueueCosts counted(double seal, double check, double hash) {
    return new QueueCosts(seal, check, hash, hash / 128, 5 * hash, 2 * hash, 5 * hash, 2 * hash);
  }

  long signing(int bodyBytes) {
    return (long) (signMessage + body(bodyBytes));
  }

  long verifying(int bodyBytes, boolean newHead, int pathBytes) {
    return (long)
        ((newHead ? verifyHead + pathBytes * hash / 32 : verifyMessage) + body(bodyBytes));
  }

  private double body(int bytes) {
    return hash / 2 + bytes * bodyByte;
  }
}
