package org.splicesig.replay.run;

/**
 * What virtual time charges to a core, in nanoseconds.
 *
 * @param seal one public-key signature
 * @param check one public-key check
 * @param hash hashing one node of a path, which is two SHA-256 blocks
 * @param bodyByte each byte of a long body
 * @param signBatch making a batch, apart from its seal and its messages
 * @param signList making a bundle, apart from its messages; zero for single signatures
 * @param signMessage signing a message, apart from hashing its body
 * @param verifyHead verifying a batch's first message, apart from its check, path and body
 * @param verifyMessage verifying each later message of the batch, apart from hashing its body
 * @param roundTrip a call to the service, which delays an answer and takes no core; zero if the
 *     queues are embedded
 */
public record QueueCosts(
    double seal,
    double check,
    double hash,
    double bodyByte,
    double signBatch,
    double signList,
    double signMessage,
    double verifyHead,
    double verifyMessage,
    double roundTrip) {

  /** Returns costs that count the format's hashes, and so depend on no measurement. */
  public static QueueCosts counted(double seal, double check, double hash) {
    return new QueueCosts(
        seal, check, hash, hash / 128, 5 * hash, 0, 2 * hash, 5 * hash, 2 * hash, 0);
  }

  /** Returns counted costs for bundles, in which a list costs as much as a batch. */
  public QueueCosts countedForBundles() {
    return new QueueCosts(
        seal,
        check,
        hash,
        bodyByte,
        signBatch,
        signBatch,
        signMessage,
        verifyHead,
        verifyMessage,
        0);
  }

  /** Returns these costs when the queues are in the service, with its client's work added. */
  public QueueCosts through(ServiceCosts service, boolean bundles) {
    return new QueueCosts(
        seal,
        check,
        hash,
        bodyByte,
        signBatch,
        bundles ? Math.max(signList, service.item()) : 0,
        Math.max(signMessage, bundles ? service.listedMessage() : service.singleMessage()),
        // The client checks the hashes, and sends one item for each head.
        verifyHead + service.item(),
        verifyMessage,
        service.roundTrip());
  }

  /** Returns the cost of signing a list of this many messages, or that many singly. */
  long signing(long messages, int bodyBytes) {
    return (long) (signList + messages * (signMessage + body(bodyBytes)));
  }

  long verifying(long messages, int bodyBytes, boolean newHead, int pathBytes) {
    double first = newHead ? verifyHead + pathBytes * hash / 32 : verifyMessage;
    return (long) (first + (messages - 1) * verifyMessage + messages * body(bodyBytes));
  }

  /** Returns the cost of hashing a body. */
  public double body(int bytes) {
    return hash / 2 + bytes * bodyByte;
  }
}
