package org.splicesig.chat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.RejectedException.Reason.MISMATCH;
import static org.splicesig.RejectedException.Reason.UNKNOWN_KEY;
import static org.splicesig.UndecidedException.Reason.KEY_LOOKUP_FAILED;
import static org.splicesig.chat.Federation.A;
import static org.splicesig.chat.Federation.B;
import static org.splicesig.chat.Federation.C;
import static org.splicesig.chat.Federation.ROOM;
import static org.splicesig.chat.Federation.SIDE_ROOM;
import static org.splicesig.chat.Federation.USER1;
import static org.splicesig.chat.Federation.USER2;
import static org.splicesig.chat.Federation.USER3;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.SignatureInfo;
import org.splicesig.StandaloneVerifier;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

class ChatTest {
  @TempDir Path directory;
  private Federation chat;

  @BeforeEach
  void start() throws IOException {
    chat = new Federation(directory);
  }

  @AfterEach
  void stop() throws IOException {
    chat.close();
  }

  @Test
  void anOfflineUsersPostsCostOneCheckAtLogin() {
    chat.chat(USER1, 5);
    assertEquals(0, inbox().stats().publicKeyChecks());
    assertEquals(50, unverified());

    assertEquals(50, chat.visit(USER3).size());
    assertEquals(1, inbox().stats().publicKeyChecks());
    assertEquals(0, unverified());
  }

  @Test
  void forgeriesAreDroppedAndDoNotKeepTheRealPostOut() throws IOException {
    Post real = chat.post(USER1);
    Post forged = new Post(USER1, ROOM, real.id(), "forged");
    chat.inject(C, chat.signAs(B, forged));
    chat.inject(C, new Envelope(forged, chat.signAs(A, real).signature()));
    chat.server(A).send(real).join();

    assertEquals(List.of(real), read());
    assertEquals(Map.of(UNKNOWN_KEY, 1L, MISMATCH, 1L), inbox().stats().rejected());
    assertEquals(0, unverified());
  }

  @Test
  void replaysAreDroppedUnderAnySignatureAndAfterARestart() throws IOException {
    Post post = chat.post(USER1);
    Envelope sent = chat.server(A).send(post).join();
    chat.inject(C, sent);
    assertEquals(List.of(post), read());

    chat.stop(C);
    chat.start(C);
    chat.inject(C, sent);
    chat.server(A).send(post).join();
    assertEquals(List.of(post), read());
    assertEquals(2, inbox().stats().valid());
    assertEquals(0, unverified());
  }

  @Test
  void storedPostsHaveNoSplicesAndVerifyAlone() throws Exception {
    chat.chat(USER1, 1);
    // A batch that c.example never sees, so that the next post needs a splice to bridge it.
    chat.server(A).send(new Post(USER1, SIDE_ROOM, -1, "aside")).join();
    Envelope sent = chat.server(A).send(chat.post(USER1)).join();
    assertFalse(SignatureInfo.parse(sent.signature()).splicedIndexes().isEmpty());

    TrustStore trust = new TrustStore();
    trust.replace(A, published());
    List<Envelope> history = chat.visit(USER3);
    assertEquals(11, history.size());
    for (Envelope stored : history) {
      assertEquals(List.of(), SignatureInfo.parse(stored.signature()).splicedIndexes());
      new StandaloneVerifier(trust).verify(A, stored.post().message(), stored.signature());
    }
  }

  @Test
  void rotationLosesNoQueuedPost() throws Exception {
    chat.chat(USER1, 2);
    CompletableFuture<Void> queued = chat.burst(USER1, 20);
    chat.server(A).rotateKey();
    queued.join();
    chat.chat(USER1, 1);

    List<Envelope> history = chat.visit(USER3);
    assertEquals(50, history.size());
    assertEquals(2, inbox().stats().publicKeyChecks());
    List<TrustedKey> keys = published();
    assertEquals(keys.get(0).key().id(), SignatureInfo.parse(history.get(0).signature()).keyId());
    assertEquals(keys.get(1).key().id(), SignatureInfo.parse(history.get(49).signature()).keyId());
    assertNotEquals(Instant.MAX, keys.get(0).notAfter());
  }

  @Test
  void aRestartResubmitsTheBacklogAndKeepsWhatIsUndecided() throws IOException {
    chat.chat(USER1, 3);
    chat.chat(USER2, 2);
    chat.stop(A);
    chat.stop(C);
    chat.start(C);
    assertEquals(20, inbox().stats().valid());
    assertEquals(1, inbox().stats().publicKeyChecks());
    assertEquals(Map.of(KEY_LOOKUP_FAILED, 30L), inbox().stats().undecided());
    assertTrue(read().stream().allMatch(post -> post.sender().equals(USER2)));
    assertEquals(30, unverified());

    chat.start(A);
    inbox().retry(A).join();
    assertEquals(50, read().size());
    assertEquals(2, inbox().stats().publicKeyChecks());
    assertEquals(0, unverified());
  }

  @Test
  void badRequestsAreRefused() throws IOException {
    assertThrows(IllegalArgumentException.class, () -> chat.server(B).send(chat.post(USER1)));

    Envelope outsider = chat.signAs(A, chat.post("user4@" + A));
    assertThrows(CompletionException.class, () -> chat.inject(C, outsider));
    assertEquals(0, unverified());

    byte[] huge = ByteBuffer.allocate(4).putInt(ChatFrames.MAX_BYTES + 1).array();
    assertThrows(ProtocolException.class, () -> ChatFrames.read(new ByteArrayInputStream(huge)));
  }

  private Inbox inbox() {
    return chat.server(C).inbox();
  }

  private int unverified() {
    return inbox().unverifiedCount().join();
  }

  private List<Post> read() {
    return chat.visit(USER3).stream().map(Envelope::post).toList();
  }

  private List<TrustedKey> published() throws IOException {
    return PublishedKeys.decode(new KeyRing(directory.resolve(A).resolve("keys")).published());
  }
}
