package org.splicesig.replay;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.splicesig.SignMode;
import org.splicesig.keys.SigningKey;
import org.splicesig.replay.run.Calibration;
import org.splicesig.replay.run.Costs;
import org.splicesig.replay.run.Setup;

/** A scenario's keys and what they and the queues cost, each measured at most once. */
final class Keys {
  /** About what a hash costs on a recent core, with its share of the queues' bookkeeping. */
  private static final long ASSUMED_HASH_NANOS = 300;

  private final Scenario scenario;
  private final Map<Integer, SigningKey> keys = new HashMap<>();
  private final Map<SignMode, Costs> costs = new EnumMap<>(SignMode.class);
  private final SigningKey first;
  private final int sealBytes;
  private final boolean counted;
  private final Costs basic;

  Keys(Scenario scenario) {
    this.scenario = scenario;
    first = key(0);
    sealBytes = Calibration.sealBytes(first);
    boolean remote = scenario.terms.isRemote();
    counted =
        scenario.hashNanos != null
            || ((scenario.sealNanos != null || remote) && scenario.checkNanos != null);
    basic =
        Costs.counted(
            scenario.sealNanos != null ? scenario.sealNanos : remote ? 0 : Calibration.seal(first),
            scenario.checkNanos != null ? scenario.checkNanos : Calibration.check(first),
            counted
                ? Objects.requireNonNullElse(scenario.hashNanos, ASSUMED_HASH_NANOS)
                : Calibration.hash());
  }

  private SigningKey key(int server) {
    return scenario.key != null
        ? scenario.key
        : keys.computeIfAbsent(server, unused -> SigningKey.generate(scenario.algorithm));
  }

  String algorithm() {
    return first.publicKey().algorithm();
  }

  /** Measuring also has the queues' code compiled before a run in real time. */
  Setup setup(SignMode mode, boolean realTime) {
    Costs all =
        counted
            ? basic
            : costs.computeIfAbsent(
                mode, m -> Calibration.queues(basic, m, scenario.stream, sealBytes));
    return new Setup(
        mode, scenario.stream, scenario.terms, sealBytes, all, realTime ? this::key : null);
  }

  /** Returns the costs that virtual time has used: those measured, or else the rest. */
  List<String> costs(boolean measured) {
    List<String> phrases = new ArrayList<>();
    String how = measured ? "" : " (given)";
    if ((scenario.sealNanos == null) == measured && !scenario.terms.isRemote()) {
      phrases.add("a seal's cost, " + Ranges.time(basic.seal()) + how);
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
      phrases.add("the costs of hashing and of the queues");
    }
    return phrases;
  }
}
