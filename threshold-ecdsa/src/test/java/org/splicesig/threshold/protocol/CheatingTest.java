package org.splicesig.threshold.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.threshold.protocol.Table.RANDOM;
import static org.splicesig.threshold.protocol.Table.cheat;
import static org.splicesig.threshold.protocol.Table.flip;
import static org.splicesig.threshold.protocol.Table.put;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.bouncycastle.math.ec.ECPoint;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/** Party 2 cheats party 1 in signing, once for each check. */
@ParameterizedClass
@FieldSource("GROUPS")
class CheatingTest {
  static final List<Parameters> GROUPS =
      List.of(
          new Parameters(ThresholdCurve.SECP256K1, 3, 2, Parameters.FAST_XI),
          new Parameters(ThresholdCurve.P256, 3, 2, Parameters.CONSERVATIVE_XI));

  private static final List<Integer> BOTH = List.of(1, 2);
  private static final byte[] MESSAGE = {1};

  // Offsets in round 2, the negative ones from its end.
  private static final int R = 32;
  private static final int PK = 97;
  private static final int PRODUCT = 130;
  private static final int GU = -98;
  private static final int GV = -65;
  private static final int PSI = -32;

  private final List<Set<Integer>> saved = new CopyOnWriteArrayList<>();
  private final ThresholdCurve curve;
  private final int xi;
  private final List<KeyShare> shares;
  private final GroupKey key;
  private final List<Party> parties;
  private final Oracle oracle;
  private Table<ByteString> table;
  private byte[] sid;

  CheatingTest(Parameters group) {
    curve = group.curve();
    xi = group.xi();
    shares = Table.shares(group);
    key = shares.get(0).key();
    parties = partiesOf(shares);
    oracle = new Oracle(curve);
  }

  private List<Party> partiesOf(List<KeyShare> group) {
    return Table.parties(group, this::save, RANDOM);
  }

  private void save(Bans.State state) {
    if (!state.banned().isEmpty() && !saved.contains(state.banned())) {
      saved.add(state.banned());
    }
  }

  private static void guard(Bans bans, int peer, Check check, BooleanSupplier passes)
      throws ProtocolAbortException {
    try (Bans.Checks checks = bans.begin(List.of(peer))) {
      checks.guard(peer, check, passes);
    }
  }

  private void beginWithThreeSigners() throws ProtocolAbortException {
    List<Party> five = partiesOf(Table.shares(new Parameters(curve, 5, 3, Parameters.FAST_XI)));
    table = Table.signing(five, List.of(1, 2, 3), MESSAGE);
  }

  @BeforeEach
  void begin() throws ProtocolAbortException {
    table = Table.signing(parties, BOTH, MESSAGE);
    sid = table.runs.get(1).id;
  }

  private void ends(Check check, int blamed, int lastRound, UnaryOperator<Frame> network) {
    ProtocolAbortException abort = table.play(network).aborts.get(1);
    assertEquals(List.of(check, blamed), List.of(abort.check(), abort.peer()));
    assertEquals(lastRound, table.lastRoundSentBy(1));
    assertTrue(table.runs.get(1).result().isEmpty());
  }

  private void aborts(Check check, int blamed, int lastRound, UnaryOperator<Frame> network) {
    ends(check, blamed, lastRound, network);
    assertFalse(table.aborts.get(1).isBan());
    assertEquals(List.of(), saved);
  }

  private void bans(Check check, int lastRound, UnaryOperator<Frame> network) {
    ends(check, 2, lastRound, network);
    assertTrue(table.aborts.get(1).isBan());
    assertEquals(Set.of(2), saved.get(0));
    fails(Check.BANNED, () -> parties.get(0).sign(BOTH, MESSAGE, new byte[32]));
  }

  private static void fails(Check check, Executable action) {
    assertEquals(check, assertThrows(ProtocolAbortException.class, action).check());
  }

  /** Bob uses other choice bits in 64 columns, and makes his hashes honestly. */
  private byte[] alteredColumns(byte[] run, int columns) {
    OtExtension.Bob bob = new OtExtension.Bob(oracle, xi, run, shares.get(1).with(1).asBob, RANDOM);
    byte[] u = bob.message.u.clone();
    IntStream.range(0, columns).forEach(l -> u[l * OtExtension.width(xi)] ^= 1);
    return bob.prove(bob.message.salt, u).bytes();
  }

  /** Alice multiplies a1 and a key that she did not publish, and alters a1 in so many rows. */
  private UnaryOperator<byte[]> multiplication(Scalar a1, int rows) {
    return body -> {
      byte[] first = table.frame(1, 1, 2).body().substring(32).toByteArray();
      try {
        OtExtension.Message message =
            OtExtension.Message.read(new FrameBodyReader(curve, first, Check.MALFORMED, 1), xi);
        OtExtension.Alice ots =
            new OtExtension.Alice(oracle, xi, sid, shares.get(1).with(1).asAlice, message);
        Vole.Alice alice = new Vole.Alice(curve.zq, oracle, ots, a1, Scalar.of(6), RANDOM);
        IntStream.range(0, rows)
            .forEach(j -> alice.d[3 * j] = curve.zq.add(alice.d[3 * j], Scalar.of(1)));
        ECPoint gu = curve.timesG(alice.shares.first());
        ECPoint gv = curve.timesG(alice.shares.second());
        return put(PRODUCT, List.of(alice.message().bytes(), gu, gv)).apply(body);
      } catch (ProtocolAbortException e) {
        throw new AssertionError(e);
      }
    };
  }

  @Test
  void checkEAlteredColumns() {
    bans(Check.EXTENSION, 1, cheat(1, put(32, alteredColumns(sid, 64))));
  }

  @Test
  void checkEAnotherFoldOfTheChoices() {
    bans(Check.EXTENSION, 1, cheat(1, flip(-128 * 16 - 1)));
  }

  @Test
  void checkEReachesTheLastColumn() {
    bans(Check.EXTENSION, 1, cheat(1, flip(-1)));
  }

  @Test
  void checkEFailingForOnePeerSendsNothingToAnother() throws ProtocolAbortException {
    beginWithThreeSigners();
    ends(Check.EXTENSION, 3, 1, cheat(3, 1, flip(-1)));
    assertEquals(List.of(Set.of(3)), saved);
  }

  @Test
  void theNonceIsNotOpenedUntilEveryCommitmentIsIn() throws ProtocolAbortException {
    beginWithThreeSigners();
    table.play(f -> f.round() == 1 && f.from() == 3 && f.to() == 1 ? null : f);
    assertEquals(List.of(1, 2), List.of(table.lastRoundSentBy(1), table.lastRoundSentBy(2)));
    assertTrue(table.aborts.isEmpty());
  }

  @Test
  void everyPeersPublicChecksComeBeforeAnySecretOne() throws ProtocolAbortException {
    beginWithThreeSigners();
    UnaryOperator<Frame> second = cheat(2, flip(GV));
    UnaryOperator<Frame> third = cheat(3, 2, flip(PK));
    aborts(
        Check.KEY_SUM, ProtocolAbortException.NOBODY, 2, frame -> third.apply(second.apply(frame)));
  }

  @Test
  void aRoundThatDoesNotExist() {
    aborts(Check.MALFORMED, 2, 1, f -> new Frame(f.run(), 3, f.from(), f.to(), f.body()));
  }

  @Test
  void aShortFirstMessage() {
    aborts(Check.MALFORMED, 2, 1, cheat(1, body -> Arrays.copyOf(body, body.length - 1)));
  }

  @Test
  void check1ALongMessage() {
    aborts(Check.MALFORMED, 2, 2, cheat(2, body -> Arrays.copyOf(body, body.length + 1)));
  }

  @Test
  void check1AScalarOutOfRange() {
    aborts(Check.MALFORMED, 2, 2, cheat(2, put(PRODUCT + 32, Scalar.of(curve.zq.order))));
  }

  @Test
  void check1AnInvalidPoint() {
    aborts(Check.MALFORMED, 2, 2, cheat(2, put(GV, new byte[33])));
  }

  @Test
  void check2AnotherView() {
    aborts(Check.VIEW, ProtocolAbortException.NOBODY, 2, cheat(2, flip(0)));
  }

  @Test
  void check3AnotherNonce() {
    aborts(Check.NONCE_OPENING, 2, 2, cheat(2, flip(R)));
  }

  @Test
  void check4AnotherKey() {
    aborts(Check.KEY_SUM, ProtocolAbortException.NOBODY, 2, cheat(2, flip(PK)));
  }

  @Test
  void check5ANonceThatCancels() throws Exception {
    steersTheNonceTo(curve.infinity());
  }

  @Test
  void check5ANonceWhoseXIsZeroModQ() throws Exception {
    Scalar x = curve.equals(ThresholdCurve.P256) ? Scalar.ZERO : Scalar.of(curve.zq.order);
    steersTheNonceTo(curve.decode(Bytes.join(new byte[] {2}, x)));
  }

  /** No real party could see the other's nonce in time. */
  private void steersTheNonceTo(ECPoint sum) throws Exception {
    Field peek = SigningProtocol.class.getDeclaredField("ownNonce");
    peek.setAccessible(true);
    ECPoint opposite = sum.subtract((ECPoint) peek.get(table.runs.get(1)));
    byte[] salt = new byte[32];
    UnaryOperator<Frame> commit =
        cheat(1, put(0, oracle.hash("sign/commit", sid, 2, opposite, salt)));
    UnaryOperator<Frame> open =
        cheat(
            2,
            body -> {
              Frame theirs = table.frame(2, 1, 2);
              byte[] view = theirs.body().substring(0, 32).toByteArray();
              ECPoint rest = key.point.subtract(Table.pointAt(curve, theirs, PK));
              return put(0, List.of(view, opposite, salt, rest)).apply(body);
            });
    aborts(
        Check.NONCE_SUM,
        ProtocolAbortException.NOBODY,
        2,
        frame -> open.apply(commit.apply(frame)));
  }

  @Test
  void check6AlteredRows() {
    bans(Check.MULTIPLICATION, 2, cheat(2, multiplication(Scalar.of(5), 64)));
  }

  @Test
  void check7AnotherNonceInput() {
    bans(Check.NONCE_INPUT, 2, cheat(2, multiplication(Scalar.of(5), 0)));
  }

  @Test
  void check7AnotherShareOfTheProduct() {
    bans(Check.NONCE_INPUT, 2, cheat(2, flip(GU)));
  }

  @Test
  void check8AnotherKeyInput() throws Exception {
    Field r = SigningProtocol.class.getDeclaredField("r");
    r.setAccessible(true);
    bans(Check.KEY_INPUT, 2, cheat(2, multiplication((Scalar) r.get(table.runs.get(2)), 0)));
  }

  @Test
  void check8AnotherShareOfTheProduct() {
    bans(Check.KEY_INPUT, 2, cheat(2, flip(GV)));
  }

  @Test
  void aWrongPsiShowsOnlyInAssembly() {
    List<ByteString> fragments = table.play(cheat(2, put(PSI, Scalar.of(1)))).results();
    fails(Check.FRAGMENT_EQUATION, () -> key.assemble(MESSAGE, fragments));
    assertEquals(List.of(), saved);
  }

  @Test
  void assemblyRefusesEachKindOfWrongFragment() throws ProtocolAbortException {
    List<ByteString> good = table.play(f -> f).results();
    key.assemble(MESSAGE, good);
    Scalar firstU = Scalar.read(good.get(0).toByteArray(), 33);
    assembling(good, flip(0), Check.FRAGMENT_NONCES);
    assembling(good, put(33, curve.zq.subtract(Scalar.ZERO, firstU)), Check.FRAGMENT_ZERO);
    Scalar firstW = Scalar.read(good.get(0).toByteArray(), 65);
    assembling(good, put(65, curve.zq.subtract(Scalar.ZERO, firstW)), Check.FRAGMENT_ZERO);
    assembling(good, flip(-1), Check.FRAGMENT_EQUATION);
    assembling(good, body -> new byte[3], Check.MALFORMED);
    // With -R throughout, an ordinary verifier would still accept.
    List<ByteString> negated =
        good.stream().map(f -> ByteString.copyFrom(flip(0).apply(f.toByteArray()))).toList();
    fails(Check.FRAGMENT_EQUATION, () -> key.assemble(MESSAGE, negated));
    fails(Check.FRAGMENT_EQUATION, () -> key.assemble(new byte[1], good));
    fails(Check.FRAGMENT_EQUATION, () -> key.assemble(MESSAGE, good.subList(0, 1)));
    fails(Check.FRAGMENT_ZERO, () -> key.assemble(MESSAGE, List.of()));
  }

  @Test
  void assemblyReleasesNothingThatTheOrdinaryVerifierRefuses() throws Exception {
    // Step 3 implies step 4, so only a faulty verifier can show that it is asked.
    Field verifier = GroupKey.class.getDeclaredField("key");
    verifier.setAccessible(true);
    verifier.set(key, curve.publicKey(curve.timesG(Scalar.of(1))));
    fails(Check.FRAGMENT_VERIFIER, () -> key.assemble(MESSAGE, table.play(f -> f).results()));
  }

  private void assembling(List<ByteString> good, UnaryOperator<byte[]> change, Check check) {
    ByteString bad = ByteString.copyFrom(change.apply(good.get(1).toByteArray()));
    fails(check, () -> key.assemble(MESSAGE, List.of(good.get(0), bad)));
  }

  @Test
  void twoCommitmentsCauseNoBanBetweenHonestParties() throws ProtocolAbortException {
    beginWithThreeSigners();
    table.play(cheat(1, flip(0)));
    assertEquals(Check.VIEW, table.aborts.get(1).check());
    assertEquals(Check.VIEW, table.aborts.get(3).check());
    assertEquals(List.of(), saved);
  }

  @Test
  void aBanEndsParallelRunsSurvivesARestartAndSparesOtherPairs() throws ProtocolAbortException {
    Table<ByteString> parallel = Table.signing(parties, BOTH, MESSAGE);
    parallel.play(
        frame -> {
          if (frame.round() == 2 && frame.to() == 1) {
            table.play(cheat(2, flip(GV)));
          }
          return frame;
        });
    assertEquals(Check.BANNED, parallel.aborts.get(1).check());
    Party restarted = new Party(shares.get(0), new Bans(saved.get(0), this::save), RANDOM);
    fails(Check.BANNED, () -> restarted.sign(BOTH, MESSAGE, new byte[32]));
    key.assemble(MESSAGE, Table.signing(parties, List.of(1, 3), MESSAGE).play(f -> f).results());
  }

  @Test
  void parallelRunsGetOneGuessBetweenThem() throws Exception {
    Bans bans = new Bans(Set.of(), this::save);
    AtomicInteger guesses = new AtomicInteger();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Executable guess = () -> guard(bans, 2, Check.EXTENSION, () -> guess(guesses, threads));
      threads.add(new Thread(() -> assertThrows(ProtocolAbortException.class, guess)));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    assertEquals(1, guesses.get());
  }

  /** Stays in the check until every other thread is held out, or a second has got in. */
  private static boolean guess(AtomicInteger guesses, List<Thread> threads) {
    guesses.incrementAndGet();
    while (guesses.get() == 1
        && threads.stream().filter(t -> t.getState() == Thread.State.BLOCKED).count() < 3) {
      Thread.onSpinWait();
    }
    return false;
  }

  @Test
  void aBanThatCannotBeStoredStopsAllSigning() throws ProtocolAbortException {
    Bans.Store full =
        state -> {
          if (!state.banned().isEmpty()) {
            throw new IOException("no space");
          }
        };
    Party party = new Party(shares.get(0), new Bans(Set.of(), full), RANDOM);
    table = Table.signing(List.of(party, parties.get(1)), BOTH, MESSAGE);
    ends(Check.BANS_UNSAVED, 2, 2, cheat(2, flip(GV)));
    assertTrue(table.aborts.get(1).isBan());
    assertEquals("no space", table.aborts.get(1).getCause().getMessage());
    fails(Check.BANS_UNSAVED, () -> party.sign(List.of(1, 3), MESSAGE, new byte[32]));
  }

  @Test
  void aStoresUncheckedFailureStillNamesThePeer() {
    Bans.Store broken =
        state -> {
          if (!state.banned().isEmpty()) {
            throw new UncheckedIOException(new IOException());
          }
        };
    Bans bans = new Bans(Set.of(), broken);
    ProtocolAbortException abort =
        assertThrows(
            ProtocolAbortException.class, () -> guard(bans, 2, Check.EXTENSION, () -> false));
    assertEquals(List.of(Check.BANS_UNSAVED, 2), List.of(abort.check(), abort.peer()));
    assertFalse(bans.isHealthy());
  }

  @Test
  void aSecretCheckThatThrowsHasFailed() {
    Bans bans = new Bans(Set.of(), this::save);
    fails(
        Check.KEY_INPUT,
        () ->
            guard(
                bans,
                2,
                Check.KEY_INPUT,
                () -> ThresholdCurve.encode(curve.infinity()).length > 0));
    assertEquals(List.of(Set.of(2)), saved);
  }

  @Test
  void aTimeoutInTheMiddleOfAStepBansNobody() throws Exception {
    Bans bans = new Bans(Set.of(), this::save);
    table =
        Table.signing(
            List.of(new Party(shares.get(0), bans, RANDOM), parties.get(1)), BOTH, MESSAGE);
    ProtocolRun<ByteString> run = table.runs.get(1);
    run.start();
    Frame honest = table.runs.get(2).start().get(0);
    FutureTask<List<Frame>> step = new FutureTask<>(() -> run.receive(honest));
    Thread timeout = new Thread(run::abandon);
    // Holding the peer's turn stops the step just before check E.
    guard(
        bans,
        2,
        Check.EXTENSION,
        () -> {
          startUntilHeld(new Thread(step));
          startUntilHeld(timeout);
          return true;
        });
    assertEquals(1, step.get().size());
    timeout.join();
    assertEquals(List.of(), saved);
  }

  private static void startUntilHeld(Thread thread) {
    thread.start();
    while (thread.isAlive() && thread.getState() != Thread.State.BLOCKED) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aRepeatedIdIsRefusedAndAfterARestartStillGivesFreshMessages() throws ProtocolAbortException {
    byte[] nonce = new byte[32];
    Frame fromBob = parties.get(1).sign(BOTH, MESSAGE, nonce).start().get(0);
    fails(Check.REPEATED, () -> parties.get(1).sign(BOTH, MESSAGE, nonce));
    List<ByteString> u = new ArrayList<>();
    List<ByteString> d = new ArrayList<>();
    for (int start = 0; start < 2; start++) {
      SigningProtocol run = partiesOf(shares).get(0).sign(BOTH, MESSAGE, nonce);
      u.add(run.start().get(0).body().substring(64, 96));
      FrameBodyReader in =
          new FrameBodyReader(
              curve,
              run.receive(fromBob).get(0).body().substring(PRODUCT).toByteArray(),
              Check.MALFORMED,
              1);
      Scalar[] rows = Vole.Message.read(in, xi).d;
      // Alice's fresh inputs cancel here, so only fresh pads can make it differ.
      d.add(ByteString.copyFrom(curve.zq.subtract(rows[0], rows[3]).bytes()));
    }
    assertNotEquals(u.get(0), u.get(1));
    assertNotEquals(d.get(0), d.get(1));
  }

  @Test
  void theSignersMustBeWellFormed() {
    for (List<Integer> signers :
        List.of(
            List.of(1),
            List.of(1, 2, 3),
            List.of(2, 1),
            List.of(1, 1),
            List.of(2, 3),
            List.of(0, 1),
            List.of(1, 4))) {
      fails(Check.SIGNERS, () -> parties.get(0).sign(signers, MESSAGE, new byte[32]));
    }
  }

  @Test
  void strayFramesAreDroppedAndASecondVersionAborts() throws ProtocolAbortException {
    ProtocolRun<ByteString> run = table.runs.get(1);
    run.start();
    Frame good = table.runs.get(2).start().get(0);
    Frame bad =
        Table.withBody(good, put(32, alteredColumns(sid, 64)).apply(good.body().toByteArray()));
    assertEquals(List.of(), run.receive(new Frame(ByteString.EMPTY, 1, 2, 1, bad.body())));
    assertEquals(List.of(), run.receive(new Frame(bad.run(), 1, 3, 1, bad.body())));
    assertEquals(List.of(), run.receive(new Frame(bad.run(), 1, 2, 3, bad.body())));
    assertEquals(1, run.receive(good).size());
    assertEquals(List.of(), run.receive(good));
    fails(Check.TWO_FRAMES, () -> run.receive(bad));
    assertEquals(List.of(), run.receive(good));
    assertEquals(List.of(), saved);
  }

  @Test
  void aPeersNoticeEndsTheRunAndBansNobody() {
    aborts(
        Check.NOTICE,
        2,
        2,
        f -> f.round() == 2 && f.from() == 2 ? table.runs.get(2).abandon().get(0) : f);
  }
}
