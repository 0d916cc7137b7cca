package org.splicesig.benchmarks.soak;

import com.google.protobuf.ByteString;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.VerifyItem;

/** Makes items to verify with a key of {@link SoakServerFiles#STRANGER}. Not thread-safe. */
final class StrangerSigner implements AutoCloseable {
  private static final String NAME = "stranger's";

  private final SignQueue queue;

  StrangerSigner(SigningKey key) {
    queue = SignQueue.builder(key).stepped().build();
  }

  /** Returns an item under a head of its own. */
  VerifyItem sign(ItemForm form) {
    return item(form, submit(form));
  }

  /** Returns an item for each of these forms, all under one new head. Equal forms share an item. */
  List<VerifyItem> signTogether(List<ItemForm> forms) {
    Map<ItemForm, CompletableFuture<byte[]>> proofs = new EnumMap<>(ItemForm.class);
    forms.stream().distinct().forEach(form -> proofs.put(form, submit(form)));
    Map<ItemForm, VerifyItem> items = new EnumMap<>(ItemForm.class);
    proofs.forEach((form, proof) -> items.put(form, item(form, proof)));
    return forms.stream().map(items::get).toList();
  }

  private CompletableFuture<byte[]> submit(ItemForm form) {
    SignItem.Builder item = form.toSign(NAME);
    return item.hasList()
        ? queue.signBundle(ItemForm.decode(item.getList()))
        : queue.sign(Message.of(item.getMessage().toByteArray()));
  }

  private VerifyItem item(ItemForm form, CompletableFuture<byte[]> proof) {
    while (queue.process()) {}
    return form.toVerify(NAME, ByteString.copyFrom(proof.join()))
        .setSigner(SoakServerFiles.STRANGER)
        .build();
  }

  @Override
  public void close() {
    queue.close();
  }
}
