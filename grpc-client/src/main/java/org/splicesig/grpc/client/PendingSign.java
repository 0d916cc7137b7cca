package org.splicesig.grpc.client;

import org.splicesig.Message;

/** A message to sign. */
final class PendingSign extends PendingItem<byte[]> {
  /** The stream name as sent to the server, or empty for none. */
  final String stream;

  PendingSign(Message message, String stream, int routeByte) {
    super(message, routeByte, 3 * stream.length());
    this.stream = stream;
    urgent = true;
  }

  @Override
  Exception failure(RpcFailure fault) {
    return fault.unsigned();
  }
}
