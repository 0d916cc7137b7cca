package org.splicesig.grpc.config;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.LockSupport;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SealerPlugin;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;

/**
 * Notes each opening and closing in a file, and fails to open if that file is missing. With the id
 * "slow", it hangs until the file is changed. With the id "alias", it opens the {@code alias.key}
 * beside that file.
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
    Path alias = journal.resolveSibling("alias.key");
    SigningKey key =
        keyMayChange(settings) ? KeyFiles.readSigningKey(alias) : SigningKey.generate();
    return new Opened(key, journal, settings.get("id"));
  }

  @Override
  public boolean keyMayChange(Map<String, String> settings) {
    return settings.get("id").equals("alias");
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
