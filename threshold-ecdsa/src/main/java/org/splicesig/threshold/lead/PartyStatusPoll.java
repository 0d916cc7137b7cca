package org.splicesig.threshold.lead;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.proto.v1.DescribeRequest;
import org.splicesig.proto.v1.DescribeResponse;
import org.splicesig.threshold.net.ThresholdRpc;

/**
 * Asks every party for its status and bans. Even late answers update the {@link SignerSelector}.
 */
final class PartyStatusPoll {
  private final Set<Integer> waiting = ConcurrentHashMap.newKeySet();
  private final Set<Integer> live = ConcurrentHashMap.newKeySet();
  private final Map<Integer, List<Integer>> awaited = new ConcurrentHashMap<>();
  private final Coordinator group;

  /** Sends the requests. {@code wakeUp} runs after each answer or failure. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the failure.
  PartyStatusPoll(Coordinator group, long nanos, Runnable wakeUp) {
    this.group = group;
    waiting.addAll(group.directory.numbers());
    for (int party : group.directory.numbers()) {
      group
          .peers
          .call(party, ThresholdRpc.DESCRIBE, DescribeRequest.getDefaultInstance(), nanos)
          .whenComplete(
              (answer, failure) -> {
                take(party, answer, failure);
                waiting.remove(party);
                wakeUp.run();
              });
    }
  }

  private void take(int party, @Nullable DescribeResponse answer, Throwable failure) {
    SignerSelector selector = group.selector;
    if (answer == null) {
      if (!group.isClosed()) {
        selector.absent(
            party,
            (MemberChannels.isDenial(failure) ? "refused (" : "is unreachable (")
                + ThresholdRpc.describe(failure)
                + ")");
      }
    } else if (!Arrays.equals(
        answer.getKeyId().toByteArray(), group.key.publicKey().id().bytes())) {
      selector.absent(party, "has a share of another key than " + group.key.publicKey().id());
    } else {
      answer.getBannedList().forEach(other -> selector.banned(party, other));
      awaited.put(party, answer.getAwaitedList());
      if (answer.getTrouble().isEmpty()) {
        selector.answered(party);
        live.add(party);
      } else {
        selector.absent(party, "cannot sign (" + MemberChannels.excerpt(answer.getTrouble()) + ")");
      }
    }
  }

  /** Returns the parties that have so far answered that they can sign. */
  Set<Integer> live() {
    return new TreeSet<>(live);
  }

  /** Returns the members of {@code signers} that {@code party} says it is waiting for. */
  List<Integer> awaitedBy(int party, List<Integer> signers) {
    return signers.stream().filter(awaited.getOrDefault(party, List.of())::contains).toList();
  }

  boolean hasHeard(Collection<Integer> parties) {
    return Collections.disjoint(waiting, parties);
  }
}
