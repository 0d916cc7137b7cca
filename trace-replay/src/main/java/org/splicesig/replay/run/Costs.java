package org.splicesig.replay.run;

/**
 * What virtual time charges to a core, in nanoseconds.
 *
 * @param seal one public-key signature
 * @param check one public-key check
 * @param hash one node of a path, which is two blocks
 * @param bodyByte each byte of a long body
 * @param signBatch the rest of making a batch
 * @param signMessage the rest of signing a message
 * @param verifyHead the rest of verifying the first message to arrive from a batch
 * @param verifyMessage the rest of verifying each later one
 */
public record Costs(
    double seal,
    double check,
    double hash,
    double bodyByte,
    double signBatch,
    double signMessage,
    double verifyHead,
    double verifyMessage) {

  /** Returns costs that count the format's hashes, and so depend on no measurement. */
  public static Costs counted(double seal, double check, double hash) {
    return new Costs(seal, check, hash, hash / 128, 5 * hash, 2 * hash, 5 * hash, 2 * hash);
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
