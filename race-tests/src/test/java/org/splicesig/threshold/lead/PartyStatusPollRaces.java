package org.splicesig.threshold.lead;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.DescribeResponse;
import org.splicesig.races.Race;
import org.splicesig.threshold.net.Contact;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.protocol.GroupKey;

class PartyStatusPollRaces {
  @Test
  void aPartyThatHasBeenHeardIsKnownToBeLive() throws Exception {
    GroupKey key = GroupKey.of(SigningKey.generate(Algorithm.SECP256K1).publicKey());
    MemberDirectory directory =
        new MemberDirectory(List.of(new Contact("a", ByteString.EMPTY, null)), List.of(), 1);
    DescribeResponse well =
        DescribeResponse.newBuilder()
            .setKeyId(ByteString.copyFrom(key.publicKey().id().bytes()))
            .build();
    Race.explore(
        () -> {
          HeldChannel channel = new HeldChannel();
          Coordinator group =
              new Coordinator(directory, key, new MemberChannels(2, party -> channel), 1, 1);
          PartyStatusPoll survey = group.survey(Long.MAX_VALUE, () -> {});
          return Race.of(
                  () -> channel.listener.onMessage(well),
                  () -> {
                    if (survey.hasHeard(List.of(1))) {
                      assertEquals(Set.of(1), survey.live());
                    }
                  })
              .then(() -> assertTrue(survey.hasHeard(List.of(1))));
        });
  }

  /** Sends nothing, and keeps its one call's listener for the test to answer. */
  private static final class HeldChannel extends ManagedChannel {
    ClientCall.Listener<Object> listener;

    @Override
    public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
      return new ClientCall<>() {
        @Override
        @SuppressWarnings("unchecked") // The test knows the method.
        public void start(Listener<R> started, Metadata headers) {
          listener = (Listener<Object>) started;
        }

        @Override
        public void request(int messages) {}

        @Override
        public void cancel(String why, Throwable cause) {}

        @Override
        public void halfClose() {}

        @Override
        public void sendMessage(Q message) {}
      };
    }

    @Override
    public ConnectivityState getState(boolean connect) {
      return ConnectivityState.READY;
    }

    @Override
    public String authority() {
      return "held";
    }

    @Override
    public ManagedChannel shutdown() {
      return this;
    }

    @Override
    public ManagedChannel shutdownNow() {
      return this;
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
