package org.splicesig.replay.capacity;

import java.util.List;
import java.util.function.ToDoubleFunction;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;

/** Adds up what every server seals, sends and stores, from what one core makes at each load. */
final class FleetUse {
  private static final double MONTH_SECONDS = 30 * ServerLoads.DAY;

  /**
   * Amounts a second at one load. The busiest server stores the proofs that it makes and receives.
   *
   * @param proofBytesPerDelivery the mean over all that is sent
   */
  record Rates(
      double seals,
      double bytesOut,
      double storedBytes,
      double busiestSeals,
      double busiestStoredBytes,
      double proofBytesPerDelivery) {}

  private final LoadScaler scaler;
  private final Capacity.Target target;
  private final double[] signed;
  private final double[] verified;
  private final long signers;
  private final long verifiers;
  private final OutputCurve curve;

  /** Takes the busiest server's cores. Every other has enough that none of its cores is busier. */
  FleetUse(Prober prober, Capacity.Target target, long signers, long verifiers) {
    scaler = prober.conditions.samples().scaler;
    this.target = target;
    this.signers = signers;
    this.verifiers = verifiers;
    signed = scaler.serverRates(Stage.SIGNING, target.rate());
    verified = scaler.serverRates(Stage.VERIFYING, target.rate());
    curve = new OutputCurve(prober, signed[scaler.server(Stage.SIGNING)] / signers);
  }

  long cores(Stage stage, int server) {
    double[] rates = stage == Stage.SIGNING ? signed : verified;
    long most = stage == Stage.SIGNING ? signers : verifiers;
    return Math.min(most, (long) Math.ceil(rates[server] / rates[scaler.server(stage)] * most));
  }

  /** Returns what a server makes for each message, at this share of the target rate. */
  Prober.Output output(int server, double load) {
    return curve.at(load * signed[server] / cores(Stage.SIGNING, server));
  }

  Rates at(double load) {
    double seals = 0;
    double made = 0;
    double sent = 0;
    double sentProofs = 0;
    double sentBodies = 0;
    for (int server = 0; server < signed.length; server++) {
      double rate = load * signed[server];
      if (rate > 0) {
        Prober.Output output = output(server, load);
        ServerLoads.Load mix = scaler.mix(server);
        seals += rate * output.seals();
        made += rate * output.bytes();
        sent += rate * mix.sent / mix.signed;
        sentProofs += rate * mix.sent / mix.signed * output.bytes();
        sentBodies += rate * mix.sentBytes / mix.signed;
      }
    }
    int busiest = scaler.server(Stage.SIGNING);
    Prober.Output output = output(busiest, load);
    // One service receives only the proofs that it made, and stores each once.
    double received = scaler.homes.isOneService() ? 0 : sentProofs;
    return new Rates(
        seals,
        sentProofs + sentBodies,
        made + received,
        load * signed[busiest] * output.seals(),
        load
            * (signed[busiest] * output.bytes()
                + verified[scaler.server(Stage.VERIFYING)] * received / sent),
        sentProofs / sent);
  }

  /** Returns the use in a month that has these loads. */
  Capacity.Month month(
      List<LoadShape.Level> levels, ToDoubleFunction<Rates> seals, ToDoubleFunction<Rates> bytes) {
    double allSeals = 0;
    double allBytes = 0;
    for (LoadShape.Level level : levels) {
      Rates rates = at(level.load());
      allSeals += level.time() * seals.applyAsDouble(rates);
      allBytes += level.time() * bytes.applyAsDouble(rates);
    }
    return month(target, allSeals, allBytes);
  }

  /** Returns a month of these amounts a second, with its cost. */
  static Capacity.Month month(Capacity.Target target, double seals, double bytes) {
    Double sealPrice = target.sealPrice();
    Double storagePrice = target.storagePrice();
    Double sealCost = sealPrice == null ? null : seals * MONTH_SECONDS * sealPrice;
    Double storageCost = storagePrice == null ? null : bytes * MONTH_SECONDS / 1e9 * storagePrice;
    return new Capacity.Month(seals * MONTH_SECONDS, bytes * MONTH_SECONDS, sealCost, storageCost);
  }
}
