package org.splicesig.threshold.protocol;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The fuzz target for the protocol: party 2 sends party 1 the input in place of one message. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FrameFuzzTest {
  enum Form {
    KEYGEN_1(1),
    KEYGEN_2(2),
    KEYGEN_3(3),
    SIGN_1(1),
    SIGN_2(2),
    FRAGMENT(3);

    final int round;

    Form(int round) {
      this.round = round;
    }
  }

  private static final Parameters GROUP =
      new Parameters(ThresholdCurve.P256, 2, 2, Parameters.FAST_XI);
  private static final byte[] MESSAGE = {1};

  private final Table<KeyShare> ceremony = Table.ceremony(GROUP);
  private final List<KeyShare> shares = ceremony.results();
  private final Table<ByteString> honest = signing().play(frame -> frame);
  private final byte[] signature = shares.get(0).key().assemble(MESSAGE, honest.results());

  FrameFuzzTest() throws ProtocolAbortException {}

  /** Each party draws the same numbers every time, so that party 2's frames can be replayed. */
  private Table<ByteString> signing() throws ProtocolAbortException {
    List<Party> parties =
        shares.stream()
            .map(s -> new Party(s, new Bans(Set.of(), state -> {}), Table.seeded(10 + s.party())))
            .toList();
    return Table.signing(parties, List.of(1, 2), MESSAGE, Table.seeded(10));
  }

  List<byte[]> seeds(Form form) {
    ByteString body =
        switch (form) {
          case KEYGEN_1, KEYGEN_2, KEYGEN_3 -> ceremony.frame(form.round, 2, 1).body();
          case SIGN_1, SIGN_2 -> honest.frame(form.round, 2, 1).body();
          case FRAGMENT -> honest.results().get(1);
        };
    return List.of(body.toByteArray());
  }

  boolean accepts(Form form, byte[] input) throws ProtocolAbortException {
    return switch (form) {
      case KEYGEN_1, KEYGEN_2, KEYGEN_3 -> {
        boolean finished = play(Table.keyGeneration(GROUP), ceremony, form, input).isPresent();
        assertEquals(Arrays.equals(input, seeds(form).get(0)), finished);
        yield finished;
      }
      case SIGN_1, SIGN_2 ->
          play(signing(), honest, form, input)
              .filter(fragment -> assembles(fragment, honest.results().get(1)))
              .isPresent();
      case FRAGMENT -> assembles(honest.results().get(0), ByteString.copyFrom(input));
    };
  }

  private static <R> Optional<R> play(Table<R> table, Table<R> earlier, Form form, byte[] body) {
    table.replaying(2, earlier).play(Table.cheat(form.round, sent -> body));
    Optional<R> result = table.runs.get(1).result();
    ProtocolAbortException abort = table.aborts.get(1);
    assertEquals(result.isEmpty(), abort != null, "the run did not end once");
    // A secret check turns an exception into a ban, and keeps it as the cause.
    if (abort != null && abort.getCause() != null) {
      throw new AssertionError(abort.getCause());
    }
    return result;
  }

  private boolean assembles(ByteString first, ByteString second) {
    try {
      assertArrayEquals(signature, shares.get(0).key().assemble(MESSAGE, List.of(first, second)));
      return true;
    } catch (ProtocolAbortException e) {
      return false;
    }
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
