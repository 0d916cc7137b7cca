package org.splicesig.replay.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.commons.codec.digest.MurmurHash3;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;

/**
 * A key for virtual time. Its seals have a real key's length, and fail when they or their data are
 * changed, but they are checksums that anybody could make.
 */
final class StandInKey extends VerifyingKey implements Sealer {
  private final int server;
  private final int sealBytes;
  private final BooleanSupplier work;

  /** Each check also runs {@code work}, and fails if that returns false. */
  StandInKey(int server, int sealBytes, BooleanSupplier work) {
    super("stand-in", ("splicesig stand-in " + server).getBytes(UTF_8));
    this.server = server;
    this.sealBytes = sealBytes;
    this.work = work;
  }

  private byte[] checksum(byte[] data) {
    long sum = MurmurHash3.hash128x64(data, 0, data.length, server)[0];
    return ByteBuffer.allocate(sealBytes).order(ByteOrder.LITTLE_ENDIAN).putLong(sum).array();
  }

  @Override
  public CompletableFuture<byte[]> seal(byte[] data) {
    return CompletableFuture.completedFuture(checksum(data));
  }

  @Override
  public boolean verifySeal(byte[] data, byte[] seal) {
    return work.getAsBoolean() && Arrays.equals(seal, checksum(data));
  }

  @Override
  public VerifyingKey publicKey() {
    return this;
  }
}
