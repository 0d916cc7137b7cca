package org.splicesig.benchmarks.soak;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.splicesig.Message;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;
import org.splicesig.benchmarks.soak.EncodedRequest.Claim;
import org.splicesig.keys.KeyId;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.VerifyItem;

/**
 * The frames to send. Those to verify are made of a sample of what the server has just signed, so
 * that it keeps meeting new heads and new keys. Not thread-safe.
 */
final class RequestPool {
  /** One response in this many is sampled. A prime, so that every client has its turn. */
  static final int STRIDE = 31;

  private static final int STREAMS = 16;
  private static final int FRAMES_TO_VERIFY = 64;

  private final Random random = new Random(1);
  private final StandaloneVerifier verifier;

  /** A frame of items that a revoked key has signed. */
  private final List<Claim> revoked;

  private final Map<String, List<EncodedRequest>> toSign = new HashMap<>();
  private final List<EncodedRequest> toVerify = new ArrayList<>();
  private final Set<KeyId> keysSeen = new HashSet<>();
  private long responses;
  private int listsForged;

  RequestPool(SoakServerFiles site) {
    verifier = new StandaloneVerifier(site.trust);
    try (StrangerSigner thief = new StrangerSigner(site.revoked)) {
      revoked =
          thief
              .signTogether(
                  IntStream.range(0, EncodedRequest.ITEMS).mapToObj(ItemForm::at).toList())
              .stream()
              .map(
                  item ->
                      new Claim(
                          item,
                          RejectionReason.REJECTION_REASON_KEY_REVOKED,
                          item.hasList() ? ItemForm.LIST_SIZE : 0))
              .toList();
    }
    for (String key : List.of(SoakServerFiles.LOCAL, SoakServerFiles.REMOTE)) {
      toSign.put(
          key,
          IntStream.range(0, STREAMS)
              .mapToObj(i -> EncodedRequest.toSign(key, "to-" + i))
              .toList());
    }
    // Until the server has signed something.
    toVerify.add(EncodedRequest.toVerify(revoked));
  }

  /** Returns a frame to sign with this key, or to verify if that is empty. */
  EncodedRequest next(String key) {
    List<EncodedRequest> frames = toSign.getOrDefault(key, toVerify);
    return frames.get(random.nextInt(frames.size()));
  }

  /** Returns how many keys have made a signature that was sampled and is good. */
  int keysSeen() {
    return keysSeen.size();
  }

  /**
   * If it is this response's turn, verifies one signature and one bundle alone, and makes a frame
   * of all its results.
   */
  void sample(String key, List<SignResult> results, PhaseCounters tally) {
    if (responses++ % STRIDE != 0
        || results.size() != EncodedRequest.ITEMS
        || results.stream().anyMatch(SignResult::hasError)) {
      return;
    }
    List<Claim> claims = new ArrayList<>();
    for (SignResult result : results) {
      ItemForm form = ItemForm.at(claims.size());
      ByteString proof = form == ItemForm.SINGLE ? result.getSignature() : result.getBundle();
      claims.add(Claim.genuine(form.toVerify(result.getId(), proof).setSigner(key).build()));
    }
    try {
      tally.add(SoakCounter.SAMPLED, 1);
      checkAndForgeSingles(key, claims);
    } catch (VerificationException | InvalidProtocolBufferException e) {
      tally.add(SoakCounter.BAD_SIGNATURE, 1);
      return;
    }
    try {
      tally.add(SoakCounter.SAMPLED_BUNDLES, 1);
      checkAndForgeList(key, claims);
    } catch (VerificationException e) {
      tally.add(SoakCounter.BAD_BUNDLE, 1);
      return;
    }
    toVerify.add(EncodedRequest.toVerify(claims));
    if (toVerify.size() > FRAMES_TO_VERIFY) {
      toVerify.remove(0);
    }
  }

  /** Puts in one forgery of each kind, each at random within its own part of the frame. */
  private void checkAndForgeSingles(String key, List<Claim> claims)
      throws VerificationException, InvalidProtocolBufferException {
    VerifyItem item = claims.get(anyPlace(0, claims.size(), false)).item();
    Message message = Message.of(item.getMessage().toByteArray());
    keysSeen.add(verifier.verify(key, message, item.getSignature().toByteArray()).keyId());

    int part = claims.size() / (ItemForgery.values().length + 1);
    int place = anyPlace(0, part, false);
    claims.set(place, revoked.get(place));
    int from = 0;
    for (ItemForgery forgery : ItemForgery.values()) {
      from += part;
      place = anyPlace(from, part, false);
      claims.set(place, forgery.of(claims.get(place).item()));
    }
  }

  /** Checks the list that it then forges, since the server will check the others. */
  private void checkAndForgeList(String key, List<Claim> claims) throws VerificationException {
    int place = anyPlace(0, claims.size(), true);
    VerifyItem item = claims.get(place).item();
    verifier.verifyBundle(key, ItemForm.decode(item.getList()), item.getBundle().toByteArray());
    ListForgery[] kinds = ListForgery.values();
    claims.set(place, kinds[listsForged++ % kinds.length].of(item, revoked.get(place).item()));
  }

  /** Returns the place of a list, or else of a single item, at random among these. */
  private int anyPlace(int from, int count, boolean ofList) {
    int place;
    do {
      place = from + random.nextInt(count);
    } while ((ItemForm.at(place) != ItemForm.SINGLE) != ofList);
    return place;
  }
}
