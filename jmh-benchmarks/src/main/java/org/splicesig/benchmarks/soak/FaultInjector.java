package org.splicesig.benchmarks.soak;

import java.io.IOException;
import java.util.List;

/**
 * What is done to the server during the soak. A client reconnects every three seconds. In every ten
 * the sealer misbehaves for three, and the configuration changes. In nine of the ten, each {@link
 * MemoryStressClient} has a round. Each kind has had a turn within a minute. Not thread-safe.
 */
final class FaultInjector {
  private static final List<String> MOODS =
      List.of(FlakyPlugin.STALLS, FlakyPlugin.HANGS, FlakyPlugin.THROWS, FlakyPlugin.LIES);

  private static final List<SoakClient> CLIENTS = List.of(SoakClient.values());

  private final SoakServerFiles site;
  private final Generator generator;
  private final MemoryStressClients clients;
  private int rounds;
  private int reconnects;
  private int cuts;
  private int moods;
  private int reloads;
  private int spoilt;

  FaultInjector(SoakServerFiles site, Generator generator, MemoryStressClients clients) {
    this.clients = clients;
    this.site = site;
    this.generator = generator;
  }

  /** Does what is due at this second. Each ten end calmly, which is when memory is measured. */
  void at(int second) throws IOException {
    if (second % 10 != 0) {
      clients.startRounds();
      rounds++;
    }
    if (second % 3 == 1) {
      // Their number is odd, so each leaves in both ways.
      SoakClient client = CLIENTS.get((reconnects + cuts) % CLIENTS.size());
      if (reconnects == cuts) {
        generator.reconnect(client);
        reconnects++;
      } else {
        generator.cut(client);
        cuts++;
      }
    }
    switch (second % 10) {
      case 1 -> site.setMood(MOODS.get(moods++ % MOODS.size()));
      case 4 -> {
        site.setMood(FlakyPlugin.WELL);
        change();
      }
      default -> {}
    }
  }

  /**
   * Five changes and four moods, so that each meets each. A rotation follows the spoilt file, so
   * its key is seen signing only if the server applied it in spite of the fault.
   */
  private void change() throws IOException {
    switch ((reloads + spoilt) % 5) {
      case 0, 3 -> site.rotate(SoakServerFiles.LOCAL);
      case 1 -> site.rotate(SoakServerFiles.REMOTE);
      case 2 -> {
        site.spoil();
        spoilt++;
        return;
      }
      default -> site.retune();
    }
    reloads++;
  }

  int rounds() {
    return rounds;
  }

  int reloads() {
    return reloads;
  }

  int spoilt() {
    return spoilt;
  }

  @Override
  public String toString() {
    return "%d clean reconnects, %d cuts, %d reloads, %d reloads with a fault and %d spells of a bad sealer"
        .formatted(reconnects, cuts, reloads, spoilt, moods);
  }
}
