package org.splicesig.replay.capacity;

import java.util.List;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.run.SealLimits;

/**
 * Finds what the target rate needs in one mode. A server's signing cores are queues that share one
 * key, and so divide its cap between them.
 */
public record Sizer(
    LoadScaler scaler,
    LoadShape shape,
    Capacity.Target target,
    double headroom,
    int coresPerReplica) {
  /** A verifying queue's default memory for waiting and new messages, which caps its backlog. */
  private static final double QUEUE_BYTES = 80 << 20;

  /** The assumed size of a deferred message, if the trial ended with none to measure. */
  private static final double DEFERRED_BYTES = 1_000;

  /** How often cores are added when a core's own share of the load misses the target. */
  private static final int RETRIES = 4;

  /** Returns the month in which the key signs each message once, with a plain signature. */
  public Capacity.Month oneCallEach(double rate, int sealBytes) {
    return FleetUse.month(target, rate, rate * scaler.holders() * sealBytes);
  }

  /** Sizes what {@code given} tries. Its cap is the key's. */
  public Capacity.Choice size(Prober given) {
    SignMode mode = given.plain ? null : given.setup.mode();
    double signed = scaler.serverRate(Stage.SIGNING, target.rate());
    Prober uncapped = Double.isFinite(given.cap()) ? given.capped(Double.POSITIVE_INFINITY) : given;
    long signers =
        given.isKnownToCarry(Stage.SIGNING, signed / (1 - headroom))
                && given.signs(signed, given.cap())
            ? 1
            : signingCores(uncapped);
    if (signers == 0) {
      return new Capacity.Choice(mode, null, null);
    }
    double rate = signed / signers;
    boolean batches = given.setup.batches();
    if (!batches && !Double.isFinite(given.cap())) {
      return new Capacity.Choice(mode, sizing(given, given, signers), null);
    }
    if (batches && !target.metered() && !target.bundles()) {
      return new Capacity.Choice(mode, withFreeSeals(given, rate, signers), null);
    }
    double lowest = SealCaps.lowest(given, rate);
    if (!Double.isFinite(lowest)) {
      return new Capacity.Choice(mode, null, null);
    }
    double most = SealCaps.share(given.cap(), signers);
    double allowed = Math.max(lowest, most);
    double cap = batches ? SealCaps.advised(given, rate, lowest, allowed) : allowed;
    Prober peers = batches ? peers(given, cap, signers) : uncapped;
    if (cores(peers, Stage.VERIFYING) == 0) {
      return new Capacity.Choice(mode, null, null);
    }
    return new Capacity.Choice(
        mode,
        lowest > most ? null : sizing(given.capped(cap), peers, signers),
        SealCaps.total(lowest, signers));
  }

  /**
   * Sizes a mode that batches, on a key whose seals cost only its own core. A cap makes batches and
   * so signatures larger, and is used only as far as it saves verifying cores.
   */
  private Capacity.@Nullable Sizing withFreeSeals(Prober uncapped, double rate, long signers) {
    double sparing = SealCaps.sparingVerifiers(uncapped.setup.costs(), scaler.peers());
    List<DoubleSupplier> caps =
        List.of(
            () -> SealCaps.share(sparing, signers),
            () ->
                SealCaps.advised(
                    uncapped, rate, SealCaps.lowest(uncapped, rate), Double.MAX_VALUE));
    double bestCap = Double.POSITIVE_INFINITY;
    long best = cores(uncapped, Stage.VERIFYING);
    for (int i = 0; i < caps.size() && best != 1; i++) {
      double cap = caps.get(i).getAsDouble();
      if (cap >= SealCaps.LEAST && Double.isFinite(cap) && uncapped.signs(rate, cap)) {
        long cores = cores(peers(uncapped, cap, signers), Stage.VERIFYING);
        if (cores > 0 && (best == 0 || cores < best)) {
          best = cores;
          bestCap = cap;
        }
      }
    }
    return Double.isFinite(bestCap)
        ? sizing(uncapped.capped(bestCap), peers(uncapped, bestCap, signers), signers)
        : sizing(uncapped, uncapped, signers);
  }

  /**
   * With no cap, a queue starts all the seals that it may await at once, and the next batch waits
   * for a whole round trip. A cap that spaces them evenly may therefore need fewer cores.
   */
  private long signingCores(Prober uncapped) {
    long cores = cores(uncapped, Stage.SIGNING);
    SealLimits limits = uncapped.setup.sealLimits();
    if (cores == 1 || !uncapped.setup.batches() || !limits.isRemote()) {
      return cores;
    }
    long spaced = cores(uncapped.capped(0.95e9 / limits.nanosBetweenSeals()), Stage.SIGNING);
    return cores == 0 || (spaced > 0 && spaced < cores) ? spaced : cores;
  }

  /** Each of a peer's signing cores makes heads of its own, but a list has only one signer. */
  private Prober peers(Prober prober, double cap, long signers) {
    return prober.capped(target.bundles() ? cap : cap * signers);
  }

  /** Returns the busiest server's cores for a stage, or zero if no number meets the target. */
  private long cores(Prober prober, Stage stage) {
    double rate = scaler.serverRate(stage, target.rate());
    long cores = prober.cores(stage, rate / (1 - headroom));
    for (int i = 0; cores > 0 && i < RETRIES; i++, cores += (cores + 1) / 2) {
      if (prober.setup.isRealTime() || prober.outcome(stage, rate / cores).passed()) {
        return cores;
      }
    }
    return 0;
  }

  private Capacity.@Nullable Sizing sizing(Prober signing, Prober verifying, long signers) {
    long verifiers = cores(verifying, Stage.VERIFYING);
    if (verifiers == 0) {
      return null;
    }
    double signed = scaler.serverRate(Stage.SIGNING, target.rate());
    double verified = scaler.serverRate(Stage.VERIFYING, target.rate());
    // Real time is too short for the trials of light loads, so only the peaks come from it.
    Prober signer = signing.capped(signing.cap());
    Prober.Outcome signs = signer.outcome(Stage.SIGNING, signed / signers);
    Prober.Outcome verifier =
        verifying.capped(verifying.cap()).outcome(Stage.VERIFYING, verified / verifiers);
    FleetUse use = new FleetUse(signer, target, signers, verifiers);
    FleetUse.Rates peak = use.at(1);
    double bytes = use.output(scaler.server(Stage.SIGNING), 1).bytes();
    ServerLoads.Load out = scaler.mix(Stage.SIGNING);
    ServerLoads.Load in = scaler.mix(Stage.VERIFYING);
    return new Capacity.Sizing(
        target.rate(),
        headroom,
        name(),
        signed,
        verified,
        signers,
        verifiers,
        replicas(signer, signers, verifiers),
        coresPerReplica,
        signer.plain
            ? 0
            : (long)
                Math.min(
                    verifiers * QUEUE_BYTES,
                    backlogBytes(verified, in, signer.setup.mode(), verifier)),
        signed * (out.sentBytes + out.sent * bytes) / out.signed,
        verified * (in.receivedBytes / in.received + peak.proofBytesPerDelivery()),
        ServerLoads.DAY * peak.busiestStoredBytes(),
        // Only rounding can take the product past the cap.
        Math.min(peak.busiestSeals(), SealCaps.total(Math.min(signer.cap(), 1e18), signers)),
        verifiers * verifier.point().keyOperationsPerSecond(),
        bytes,
        signs.point().latency().p99(),
        verifier.point().latency().p99(),
        signs.busy(),
        verifier.busy(),
        new Capacity.Settings(
            signer.cap(),
            signer.setup.sealLimits().sealsInFlight(),
            signer.setup.lingerNanos() / 1e6,
            signer.listNanos() / 1e6),
        use.month(shape.levels(), FleetUse.Rates::busiestSeals, FleetUse.Rates::busiestStoredBytes),
        totals(signer, use, peak));
  }

  private Capacity.Totals totals(Prober signer, FleetUse use, FleetUse.Rates peak) {
    long cores = 0;
    long replicas = 0;
    for (int server = 0; server < scaler.homes.servers(); server++) {
      long signers = use.cores(Stage.SIGNING, server);
      long verifiers = use.cores(Stage.VERIFYING, server);
      cores += signers + verifiers;
      replicas += replicas(signer, signers, verifiers);
    }
    return new Capacity.Totals(
        scaler.homes.servers(),
        cores,
        replicas,
        peak.seals(),
        peak.bytesOut(),
        use.month(shape.levels(), FleetUse.Rates::seals, FleetUse.Rates::storedBytes),
        use.month(LoadShape.CONSTANT, FleetUse.Rates::seals, FleetUse.Rates::storedBytes));
  }

  /** A replica of the service has only one signing queue for a key. */
  private long replicas(Prober signer, long signers, long verifiers) {
    long least = target.service() && !signer.plain ? signers : 0;
    return Math.max(least, (signers + verifiers + coresPerReplica - 1) / coresPerReplica);
  }

  /** Applies Little's law, assuming that no check decides a deferred message early. */
  private static double backlogBytes(
      double rate, ServerLoads.Load in, SignMode mode, Prober.Outcome trial) {
    double deferred = mode == SignMode.SPLICED ? in.deferredSeconds / in.received : 0;
    return Math.max(1, rate * (deferred + trial.point().latency().max() / 1e3))
        * (trial.bytesPerDeferred() > 0 ? trial.bytesPerDeferred() : DEFERRED_BYTES);
  }

  private String name() {
    if (scaler.homes.isRandom()) {
      return scaler.homes.isOneService()
          ? "the only one"
          : "the busiest of " + scaler.homes.servers();
    }
    String signer = scaler.homes.name(scaler.server(Stage.SIGNING));
    String verifier = scaler.homes.name(scaler.server(Stage.VERIFYING));
    return signer.equals(verifier) ? signer : signer + " to sign, " + verifier + " to verify";
  }
}
