package org.splicesig.grpc.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import io.grpc.CallOptions;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.splicesig.grpc.ServerKey;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.TrustedKey;
import org.splicesig.proto.v1.ListKeysRequest;
import org.splicesig.proto.v1.PublicKey;

/** Calls the server's ListKeys method. */
public final class ListKeysClient {
  private ListKeysClient() {}

  public static List<ServerKey> fetch(ClientSettings options) throws IOException {
    options.requireAnswersProtected("keys");
    List<ServerKey> keys = new ArrayList<>();
    for (PublicKey key : call(options)) {
      keys.add(new ServerKey(key.getName(), terms(key), key.getActive()));
    }
    return List.copyOf(keys);
  }

  /** Makes the call once, on a channel of its own. */
  public static List<PublicKey> call(ClientSettings options) throws IOException {
    try (ClientChannel link = new ClientChannel(options, true)) {
      CallOptions timed =
          CallOptions.DEFAULT.withDeadlineAfter(options.timeoutNanos, TimeUnit.NANOSECONDS);
      return ClientCalls.blockingUnaryCall(
              link.channel, Methods.LIST_KEYS, timed, ListKeysRequest.getDefaultInstance())
          .getKeysList();
    } catch (StatusRuntimeException e) {
      throw new IOException(RpcFailure.of(options.address, Status.fromThrowable(e)).message(), e);
    }
  }

  private static TrustedKey terms(PublicKey key) throws IOException {
    ByteString file = key.getKeyFile().isEmpty() ? key.getPublicKey() : key.getKeyFileBytes();
    TrustedKey any = TrustedKey.of(KeyFiles.parseVerifyingKey(file.toByteArray()));
    try {
      return new TrustedKey(
          any.key(),
          key.hasNotBefore() ? instant(key.getNotBefore()) : any.notBefore(),
          key.hasNotAfter() ? instant(key.getNotAfter()) : any.notAfter(),
          key.getRevoked());
    } catch (DateTimeException | ArithmeticException | IllegalArgumentException e) {
      throw new IOException("the server listed a key with an impossible period", e);
    }
  }

  private static Instant instant(Timestamp time) {
    return Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
  }
}
