package org.splicesig.grpc.config;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.LockSupport;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SealerPlugin;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;

/**
 * Notes each opening and closing in a file, and fails to open if that file is missing. With the id
 * "slow", it hangs until the file is changed.
 */
public final class RecordingPlugin implements SealerPlugin {
  @Override
  public String name() {
    return "recording";
  }

  @Override
  public Sealer open(Map<String, String> settings) throws IOException {
    Path journal = Path.of(settings.get("journal"));
    Files.writeString(journal, "+" + settings.get("id"), APPEND);
    while (Files.readString(journal).endsWith("+slow")) {
      LockSupport.parkNanos(5_000_000);
    }
    return new Opened(SigningKey.generate(), journal, settings.get("id"));
  }

  record Opened(SigningKey key, Path journal, String id) implements Sealer, AutoCloseable {
    @Override
    public VerifyingKey publicKey() {
      if (id.equals("keyless")) {
        throw new AssertionError("no key");
      }
      return key.publicKey();
    }

    @Override
    public CompletionStage<byte[]> seal(byte[] data) {
      return key.seal(data);
    }

    @Override
    public void close() throws IOException {
      Files.writeString(journal, "-" + id, APPEND);
    }
  }
}
