package org.splicesig.grpc.client;

import org.splicesig.Message;

/** A message to sign. */
final class Signing extends Item<byte[]> {
  /** The stream name as sent to the server, or empty for none. */
  final String stream;

  Signing(Message message, String stream, int routeByte) {
    super(message, routeByte, 3 * stream.length());
    this.stream = stream;
    urgent = true;
  }

  @Override
  Exception failure(Fault fault) {
    return fault.unsigned();
  }
}
