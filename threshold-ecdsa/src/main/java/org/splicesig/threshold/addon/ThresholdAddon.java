package org.splicesig.threshold.addon;

import java.io.IOException;
import java.time.Duration;
import org.splicesig.group.HeadApprover;
import org.splicesig.group.LeaderHistory;
import org.splicesig.grpc.addon.Addon;
import org.splicesig.grpc.addon.Config;
import org.splicesig.grpc.addon.PeerSettings;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.ThresholdGroup;
import org.splicesig.threshold.ThresholdIdentity;
import org.splicesig.threshold.ThresholdRoster;

/** Lets the service's configuration name a threshold group as a key. */
public final class ThresholdAddon implements Addon {
  @Override
  public String keyKind() {
    return "threshold";
  }

  @Override
  public Sealer sealer(String name, Config key) throws IOException {
    key.count("epoch_length", 1, HeadApprover.MAX_EPOCH, LeaderHistory.DEFAULT_EPOCH);
    Config group =
        key.section(keyKind(), "roster", "public_key", "key", "passphrase_file", "patience");
    ThresholdRoster roster = group.file("roster", ThresholdRoster::parse);
    VerifyingKey publicKey = group.file("public_key", KeyFiles::parseVerifyingKey);
    char[] passphrase = group.passphrase("passphrase_file");
    ThresholdIdentity identity =
        group.privateKey("key", content -> ThresholdIdentity.parse(content, () -> passphrase));
    Duration patience = group.duration("patience", "1ms", ThresholdGroup.DEFAULT_PATIENCE);
    Duration timeout = PeerSettings.roundTimeout(key);
    try {
      return key.sealer(
          name,
          ThresholdGroup.builder(roster, identity, publicKey).patience(patience).timeout(timeout)
              ::build);
    } catch (IllegalArgumentException e) {
      throw key.refuse(keyKind(), String.valueOf(e.getMessage()));
    }
  }
}
