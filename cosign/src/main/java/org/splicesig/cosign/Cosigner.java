package org.splicesig.cosign;

import io.grpc.Status;
import io.grpc.StatusException;
import java.util.BitSet;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.history.Examiner;
import org.splicesig.cosign.net.BlsScheme;
import org.splicesig.cosign.net.CosiCalls;
import org.splicesig.cosign.net.CosiWire;
import org.splicesig.cosign.net.Peers;
import org.splicesig.cosign.net.RealLoop;
import org.splicesig.cosign.net.Wires;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.cosign.round.CosiRelay;
import org.splicesig.grpc.addon.Host;
import org.splicesig.internal.Format;
import org.splicesig.proto.v1.CosignRequest;
import org.splicesig.proto.v1.CosignResponse;
import org.splicesig.proto.v1.Proposal;

/** A witness's gRPC service: it takes a head to the desk, and then plays its part in the round. */
final class Cosigner implements AutoCloseable {
  private final Roster roster;
  private final int self;
  private final int members;
  private final Examiner examiner;
  private final Peers peers;
  private final Desk desk;
  private final RealLoop loop = new RealLoop();

  Cosigner(Roster roster, WitnessKey key, Examiner examiner, Peers peers) {
    this.roster = roster;
    this.examiner = examiner;
    this.peers = peers;
    self = roster.indexOf(key);
    members = roster.members().size();
    desk = new Desk(roster, key, examiner);
  }

  void serve(Host host) {
    desk.count(host);
    host.serve(
        Wires.SERVICE,
        examiner::isHealthy,
        new Host.Unary<>(
            CosiWire.COSIGN, request -> 1, this::bytes, (request, client) -> cosign(request)));
  }

  /** The request, a copy for the journal's memory, and a complaint about each of the subtree. */
  private long bytes(CosignRequest request) {
    long subtree = Math.min(members, 8L * request.getSubtree().getBitmap().size());
    return 2L * request.getSerializedSize() + subtree * Wires.MAX_DETAIL_CHARS;
  }

  private CompletableFuture<CosignResponse> cosign(CosignRequest request) throws StatusException {
    if (request.getMember() != self) {
      throw invalid("this is " + roster.members().get(self).name() + "; check the addresses");
    }
    BitSet subtree = Wires.decode(request.getSubtree(), members);
    if (subtree == null || subtree.get(0) || subtree.get(self)) {
      throw invalid("the subtree must hold only other witnesses of this roster");
    }
    Cosi.Terms terms;
    try {
      terms = CosiWire.terms(request);
    } catch (IllegalArgumentException e) {
      throw invalid(String.valueOf(e.getMessage()));
    }
    CompletableFuture<CosignResponse> answer = new CompletableFuture<>();
    desk.submit(
        request.getProposal(),
        request.getAuthoritySignature(),
        answer,
        own -> loop.execute(() -> relay(request, terms, subtree, own, answer)));
    return answer;
  }

  private void relay(
      CosignRequest request,
      Cosi.Terms terms,
      BitSet subtree,
      BlsSignature own,
      CompletableFuture<CosignResponse> answer) {
    Proposal proposal = request.getProposal();
    // Children that kept up need none of the history that this witness had to catch up on.
    CosignRequest announcement =
        CosiWire.announcement(request.getAuthoritySignature(), terms)
            .setProposal(recent(proposal))
            .build();
    new CosiRelay<>(
            Contribution.of(self, own),
            terms,
            new BlsScheme(roster.keys(), Format.sealedData(proposal.getHead().toByteArray())),
            new CosiCalls(announcement, from -> examiner.since(proposal, from), peers, loop),
            loop,
            reply -> {
              Contribution<BlsSignature> total = Objects.requireNonNull(reply.contribution());
              answer.complete(
                  CosiWire.response(total.signers(), total.signature().bytes(), reply.absences()));
            })
        .start(subtree);
  }

  private static Proposal recent(Proposal proposal) {
    int count = proposal.getEntriesCount();
    return proposal.toBuilder()
        .clearEntries()
        .addAllEntries(proposal.getEntriesList().subList(Math.max(0, count - 16), count))
        .build();
  }

  private static StatusException invalid(String why) {
    return Status.INVALID_ARGUMENT.withDescription(why).asException();
  }

  @Override
  public void close() {
    desk.close();
    loop.close();
  }
}
