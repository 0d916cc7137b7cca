package org.splicesig.benchmarks.threshold;

import com.google.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.splicesig.threshold.protocol.Bans;
import org.splicesig.threshold.protocol.GroupKey;
import org.splicesig.threshold.protocol.KeyGeneration;
import org.splicesig.threshold.protocol.KeyShare;
import org.splicesig.threshold.protocol.Parameters;
import org.splicesig.threshold.protocol.Party;
import org.splicesig.threshold.protocol.ProtocolAbortException;

/** A threshold group in this process, with a new key. Its first t parties sign. */
final class Group {
  /** The length of the data that is sealed in spliced mode. */
  static final int MESSAGE_BYTES = 162;

  private static final SecureRandom RANDOM = new SecureRandom();

  final Parameters parameters;
  final ProtocolRunCosts setUp;
  private final GroupKey key;
  private final List<Party> parties;

  Group(Parameters parameters) throws ProtocolAbortException {
    this.parameters = parameters;
    List<byte[]> identities =
        Stream.generate(() -> random(32)).limit(parameters.parties()).toList();
    byte[] nonce = random(32);
    setUp = new ProtocolRunCosts(parameters.parties(), 3);
    List<KeyShare> shares =
        setUp.play(party -> new KeyGeneration(parameters, identities, nonce, party, RANDOM));
    key = shares.get(0).key();
    parties =
        shares.stream().map(s -> new Party(s, new Bans(Set.of(), state -> {}), RANDOM)).toList();
  }

  /** Signs a new message, and verifies the signature outside the timing. */
  ProtocolRunCosts sign() throws ProtocolAbortException {
    List<Integer> signers = IntStream.rangeClosed(1, parameters.threshold()).boxed().toList();
    byte[] message = random(MESSAGE_BYTES);
    byte[] nonce = random(32);
    ProtocolRunCosts trace = new ProtocolRunCosts(signers.size(), 2);
    List<ByteString> fragments =
        trace.play(party -> parties.get(party - 1).sign(signers, message, nonce));
    long start = System.nanoTime();
    byte[] signature = key.assemble(message, fragments);
    trace.assembled(fragments.get(0).size(), ProtocolRunCosts.millisSince(start));
    if (!key.publicKey().verifySeal(message, signature)) {
      throw new AssertionError("a threshold signature does not verify");
    }
    return trace;
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
