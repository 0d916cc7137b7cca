package org.splicesig.threshold;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;
import org.splicesig.cosign.WitnessLog;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.proto.v1.Proposal;
import org.splicesig.proto.v1.SignHeadRequest;
import org.splicesig.threshold.party.InMemoryRuns;
import org.splicesig.threshold.protocol.KeyGeneration;
import org.splicesig.threshold.protocol.KeyShare;
import org.splicesig.threshold.store.ShareFile;

/** Parties on real sockets, in this process. Each size of group makes its key once. */
abstract class GroupFixture {
  static final Duration LONG = Duration.ofSeconds(60);
  static final List<ThresholdIdentity> IDENTITIES =
      Stream.generate(ThresholdIdentity::generate).limit(6).toList();
  static final ThresholdIdentity SERVICE = IDENTITIES.get(0);
  private static final Map<List<Integer>, List<KeyShare>> SHARES = new ConcurrentHashMap<>();

  @TempDir Path dir;
  ThresholdRoster roster;
  VerifyingKey key;
  final Map<Integer, AutoCloseable> parties = new ConcurrentHashMap<>();
  final Deque<AutoCloseable> others = new ArrayDeque<>();

  static ThresholdRoster roster(int threshold, int size) throws IOException {
    List<ThresholdMember> members = new ArrayList<>(List.of(SERVICE.coordinator("service")));
    for (int party = 1; party <= size; party++) {
      members.add(IDENTITIES.get(party).party("p" + party, "127.0.0.1:" + Ports.next()));
    }
    return ThresholdRoster.of(threshold, members, Algorithm.P256, ParameterSet.FAST);
  }

  void makeGroup(int threshold, int size) throws IOException {
    roster = roster(threshold, size);
    for (KeyShare share : shares()) {
      file(share.party()).create(share, roster.digest(), null);
      key = share.key().publicKey();
    }
  }

  List<KeyShare> shares() {
    List<byte[]> identities =
        roster.directory.parties().stream().map(p -> p.key().toByteArray()).toList();
    return SHARES.computeIfAbsent(
        List.of(roster.threshold(), identities.size()),
        size ->
            InMemoryRuns.play(
                roster.directory.numbers().stream()
                    .map(
                        party ->
                            new KeyGeneration(
                                roster.sizes, identities, new byte[32], party, new SecureRandom()))
                    .toList()));
  }

  ShareFile file(int party) {
    return new ShareFile(dir.resolve("p" + party + ".share"), IDENTITIES.get(party).secret);
  }

  ThresholdParty.Builder party(int party) {
    return ThresholdParty.builder(roster, IDENTITIES.get(party), file(party).path());
  }

  void start(int... numbers) throws IOException {
    for (int party : numbers) {
      parties.put(party, party(party).start());
    }
  }

  void stop(int party) throws Exception {
    parties.remove(party).close();
  }

  List<String> bannedBy(int party) {
    return ((ThresholdParty) parties.get(party)).banned();
  }

  ThresholdGroup.Builder coordinator() {
    return ThresholdGroup.builder(roster, SERVICE, key).patience(LONG).timeout(LONG);
  }

  <T extends AutoCloseable> T closing(T resource) {
    others.push(resource);
    return resource;
  }

  SignQueue queue(ThresholdGroup group) {
    return closing(
        SignQueue.builder(closing(group))
            .sealsPerSecond(1000)
            .sealTimeout(LONG.multipliedBy(2))
            .build());
  }

  /** Has one message signed, and verifies it with the ordinary key. */
  byte[] sign(SignQueue queue) throws VerificationException {
    Message message = Message.of("hello");
    byte[] signature = queue.sign(message).join();
    new StandaloneVerifier(new TrustStore().add("group", key)).verify("group", message, signature);
    return signature;
  }

  static void fails(SignQueue queue, String... words) {
    String message =
        assertThrows(CompletionException.class, () -> queue.sign(Message.of("hello")).join())
            .getCause()
            .getMessage();
    for (String word : words) {
      assertTrue(message.contains(word), message);
    }
  }

  /** Returns a head of kind 1 for the group's key. */
  Proposal head(long millis, int mark) {
    ByteBuffer head = ByteBuffer.allocate(61).put((byte) 1).put(key.id().bytes());
    head.putLong(millis).putInt(1).putInt(mark);
    return Proposal.newBuilder().setHead(ByteString.copyFrom(head.array())).build();
  }

  SignHeadRequest request(Proposal proposal, int nonce, Integer... signers) {
    return SignHeadRequest.newBuilder()
        .setProposal(proposal)
        .addAllSigners(List.of(signers))
        .setNonce(ByteString.copyFrom(ByteBuffer.allocate(32).putInt(nonce).array()))
        .build();
  }

  MemberChannels as(ThresholdIdentity identity) {
    return closing(identity.tls().dial(roster.directory));
  }

  int journalled(int party) throws IOException {
    try (WitnessLog log = WitnessLog.open(file(party).journal())) {
      int heads = 0;
      while (log.next() != null) {
        heads++;
      }
      return heads;
    }
  }

  @AfterEach
  void stopAll() throws Exception {
    others.addAll(parties.values());
    for (AutoCloseable resource : others) {
      resource.close();
    }
  }
}
