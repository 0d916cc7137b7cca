package org.splicesig.replay;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.replay.run.Calibration;
import org.splicesig.replay.run.ModeSetup;
import org.splicesig.replay.run.QueueCosts;
import org.splicesig.replay.run.SealLimits;
import org.splicesig.replay.run.SealerProbe;
import org.splicesig.replay.run.ServiceCosts;

/** A scenario's keys, and the CPU costs of its keys and queues, each measured at most once. */
final class ScenarioKeys {
  /** About what a hash costs on a recent core, with its share of the queues' bookkeeping. */
  private static final long ASSUMED_HASH_NANOS = 300;

  private final Scenario scenario;
  private final Map<Integer, SigningKey> keys = new HashMap<>();
  private final Map<SignMode, QueueCosts> costs = new EnumMap<>(SignMode.class);
  private final Sealer first;
  private final @Nullable SealerProbe probe;
  private final SealLimits sealLimits;
  private final int sealBytes;
  private final boolean counted;
  private final QueueCosts basic;
  private @Nullable ServiceCosts service;

  ScenarioKeys(Scenario scenario) {
    this.scenario = scenario;
    first = key(0);
    long latency;
    DoubleSupplier seal;
    DoubleSupplier check;
    if (first instanceof SigningKey local) {
      probe = null;
      latency = scenario.sealLatencyNanos;
      sealBytes = Calibration.sealBytes(local);
      seal = () -> latency > 0 ? 0 : Calibration.seal(local);
      check = () -> Calibration.check(local);
    } else {
      probe = new SealerProbe(first);
      latency = probe.latencyNanos();
      sealBytes = probe.sealBytes();
      seal = () -> 0;
      check = probe::checkNanos;
    }
    sealLimits =
        new SealLimits(
            latency,
            Objects.requireNonNullElse(scenario.sealsPerSecond, first.sealsPerSecond()),
            scenario.sealsInFlight,
            first.epochLength());
    counted =
        scenario.hashNanos != null
            || ((scenario.sealNanos != null || sealLimits.isRemote())
                && scenario.checkNanos != null);
    basic =
        QueueCosts.counted(
            scenario.sealNanos != null ? scenario.sealNanos : seal.getAsDouble(),
            scenario.checkNanos != null ? scenario.checkNanos : check.getAsDouble(),
            counted
                ? Objects.requireNonNullElse(scenario.hashNanos, ASSUMED_HASH_NANOS)
                : Calibration.hash());
  }

  private Sealer key(int server) {
    return scenario.key != null
        ? scenario.key
        : keys.computeIfAbsent(server, unused -> SigningKey.generate(scenario.algorithm));
  }

  SealLimits sealLimits() {
    return sealLimits;
  }

  String algorithm() {
    return first.publicKey().algorithm();
  }

  /** Returns one mode's setup. Measuring its costs also warms up the JIT for a real-time run. */
  ModeSetup setup(SignMode mode, boolean realTime) {
    QueueCosts all =
        counted
            ? (scenario.bundles ? basic.countedForBundles() : basic)
            : costs.computeIfAbsent(
                mode,
                m ->
                    Calibration.queues(
                        basic, m, scenario.streamChoice(), scenario.bundles, sealBytes));
    if (scenario.service != null) {
      if (service == null) {
        service =
            counted
                ? ServiceCosts.counted(basic.hash())
                : ServiceCosts.measured(scenario.service.get());
      }
      all = all.through(service, scenario.bundles);
    }
    IntFunction<Sealer> real = realTime ? this::key : null;
    IntFunction<Sealer> peers = realTime && probe != null ? probe.standIns() : real;
    return new ModeSetup(
        mode,
        scenario.streamChoice(),
        sealLimits,
        sealBytes,
        all,
        real,
        peers,
        scenario.bundles,
        1);
  }

  /** Returns the key and its costs for plain signatures, in virtual time. */
  ModeSetup plain() {
    return new ModeSetup(
        SignMode.SIMPLE,
        scenario.streamChoice(),
        sealLimits,
        sealBytes,
        basic,
        null,
        null,
        scenario.bundles,
        1);
  }

  /** Describes the costs that were measured or, if {@code measured} is false, the others. */
  List<String> costs(boolean measured) {
    List<String> phrases = new ArrayList<>();
    String how = measured ? "" : " (given)";
    if ((scenario.sealNanos == null) == measured && !sealLimits.isRemote()) {
      phrases.add("a seal's cost, " + Ranges.time(basic.seal()) + how);
    }
    if (probe != null) {
      phrases.add(
          measured
              ? "the sealer's round trip, %s, and its %s-byte seal, from %s real seals made one at a time"
                  .formatted(
                      Ranges.time((double) sealLimits.latencyNanos()), sealBytes, probe.seals())
              : "the sealer, as a remote key of each server's own that takes that round trip at any"
                  + " load, and none of the server's CPU");
    }
    if ((scenario.checkNanos == null) == measured) {
      phrases.add("a check's cost, " + Ranges.time(basic.check()) + how);
    }
    if (counted && !measured) {
      phrases.add(
          "the queues' own costs, at "
              + Ranges.time(basic.hash())
              + (scenario.hashNanos == null ? " a hash (assumed)" : " a hash (given)"));
    } else if (measured && !counted) {
      phrases.add(
          "the costs of hashing and of the queues" + (scenario.bundles ? ", with bundles" : ""));
    }
    if (service != null && counted != measured) {
      phrases.add(
          "the service and its client, at %s to sign a message, %s for a head or a list, and %s for a round trip%s"
              .formatted(
                  Ranges.time(scenario.bundles ? service.listedMessage() : service.singleMessage()),
                  Ranges.time(service.item()),
                  Ranges.time(service.roundTrip()),
                  measured ? " on loopback" : " (assumed in hashes)"));
    }
    return phrases;
  }
}
