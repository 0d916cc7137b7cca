package org.splicesig.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.splicesig.verify.Verdicts.START;

import com.google.protobuf.ByteString;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.splicesig.Bundle;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.Sealer;

/** A list with its bundle, as it reaches a verifier. */
record Bundled(String signer, MessageList messages, ByteString bundle) implements Submission {
  /** Where the first seal begins, after a head with a history. */
  private static final int FIRST_SEAL_AT = 9 + 149 + 2;

  private interface Making {
    byte[] make() throws RejectedException;
  }

  private static Bundled of(String signer, List<Message> messages, Making bundle) {
    try {
      return new Bundled(
          signer, MessageList.ofMessages(messages), ByteString.copyFrom(bundle.make()));
    } catch (RejectedException e) {
      throw new AssertionError(e);
    }
  }

  /** Signs one part in an epoch of its own, so that it vouches for nothing. */
  static Bundled signed(String signer, CountingKey key, int size) {
    CountingKey uncounted = new CountingKey(new String(key.encoded(), UTF_8));
    Sealer sealer = Sealer.of(uncounted, data -> CompletableFuture.completedFuture(key.seal(data)));
    List<Message> messages = IntStream.range(0, size).mapToObj(i -> Message.of("m" + i)).toList();
    SignQueue queue = SignQueue.builder(sealer).stepped().timeSource(new ManualTime(START)).build();
    CompletableFuture<byte[]> bundle = queue.signBundle(MessageList.ofMessages(messages));
    queue.close();
    return of(signer, messages, bundle::join);
  }

  static Bundled packed(Item... items) {
    return packed(List.of(items));
  }

  static Bundled packed(List<Item> items) {
    List<Message> messages = items.stream().map(Item::message).toList();
    List<byte[]> signatures = items.stream().map(Item::bytes).toList();
    return of(
        items.get(0).signer(),
        messages,
        () -> Bundle.pack(MessageList.ofMessages(messages), signatures));
  }

  static Bundled joined(Bundled... lists) {
    return of(
        lists[0].signer,
        Arrays.stream(lists).flatMap(list -> list.messages.stream()).toList(),
        () -> Bundle.join(Arrays.stream(lists).map(Bundled::bytes).toList()));
  }

  Bundled cut(int... indexes) {
    return of(
        signer,
        Arrays.stream(indexes).mapToObj(messages::get).toList(),
        () -> Bundle.parse(bytes()).cut(messages, indexes));
  }

  Bundled from(String other) {
    return new Bundled(other, messages, bundle);
  }

  Bundled with(MessageList others) {
    return new Bundled(signer, others, bundle);
  }

  Bundled flip(int bit) {
    return new Bundled(signer, messages, Item.flip(bundle, bit));
  }

  /** Spoils the first part's seal. */
  Bundled withSpoiledSeal() {
    return flip(FIRST_SEAL_AT * 8);
  }

  byte[] bytes() {
    return bundle.toByteArray();
  }

  @Override
  public int size() {
    return messages.size();
  }

  @Override
  public CompletableFuture<VerifiedBundle> submitTo(Verifier verifier, String... tags) {
    return verifier.submitBundle(signer, messages, bytes(), tags);
  }

  CompletableFuture<VerifiedBundle> verifyBy(Verifier verifier) {
    return verifier.verifyBundle(signer, messages, bytes());
  }

  @Override
  @SuppressWarnings("unchecked") // It came from submitTo.
  public void force(Verifier verifier, CompletableFuture<?> submitted) {
    verifier.forceBundle((CompletableFuture<VerifiedBundle>) submitted);
  }

  @Override
  public CompletableFuture<VerifiedBundle> alone(KeyResolver keys) {
    try {
      return CompletableFuture.completedFuture(
          new StandaloneVerifier(keys).verifyBundle(signer, messages, bytes()));
    } catch (VerificationException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
