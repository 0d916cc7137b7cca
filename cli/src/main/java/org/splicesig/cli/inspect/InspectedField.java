package org.splicesig.cli.inspect;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.splicesig.Head;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.cosign.Receipt;

/**
 * One field of a signature. The text and JSON outputs share these, so they always agree.
 *
 * @param name its name in JSON
 * @param value a string, a number or a list of numbers
 */
record InspectedField(String name, Object value) {
  /** Describes a signature, or a receipt and then the signature in it. */
  static List<InspectedField> of(byte[] bytes) throws RejectedException {
    if (!Receipt.isReceipt(bytes)) {
      return of(SignatureInfo.parse(bytes), bytes.length);
    }
    Receipt receipt = Receipt.parse(bytes);
    List<InspectedField> fields = new ArrayList<>();
    fields.add(new InspectedField("type", "timestamp receipt"));
    fields.add(new InspectedField("receipt_bytes", bytes.length));
    fields.add(new InspectedField("stamp_tree_size", receipt.treeSize()));
    fields.add(new InspectedField("stamp_index", receipt.index()));
    fields.addAll(of(receipt.signatureInfo(), receipt.signature().length));
    return fields;
  }

  private static List<InspectedField> of(SignatureInfo info, int bytes) {
    HexFormat hex = HexFormat.of();
    Head head = info.head();
    List<InspectedField> fields = new ArrayList<>();
    fields.add(new InspectedField("key_id", head.keyId().toString()));
    fields.add(new InspectedField("signed_at", head.time().toString()));
    fields.add(new InspectedField("kind", head.kind()));
    // A Merkle batch of one message has the same encoding as a simple signature.
    String plain = head.batchSize() == 1 ? "simple" : "merkle";
    fields.add(new InspectedField("mode", head.history().isPresent() ? "spliced" : plain));
    fields.add(new InspectedField("batch_size", head.batchSize()));
    fields.add(new InspectedField("leaf_index", info.leafIndex()));
    fields.add(new InspectedField("batch_root", hex.formatHex(head.batchRoot())));
    fields.add(new InspectedField("entry_id", hex.formatHex(info.entryId())));
    if (head.history().isPresent()) {
      Head.History history = head.history().get();
      fields.add(new InspectedField("tree_id", hex.formatHex(history.treeId())));
      fields.add(new InspectedField("history_index", history.index()));
      fields.add(new InspectedField("history_size", history.size()));
      fields.add(new InspectedField("history_root", hex.formatHex(history.root())));
      fields.add(new InspectedField("previous_entry_id", hex.formatHex(history.previousEntryId())));
      fields.add(new InspectedField("splices", info.splicedIndexes()));
    }
    fields.add(new InspectedField("seal_bytes", info.seal().length));
    fields.add(new InspectedField("signature_bytes", bytes));
    return fields;
  }

  String text() {
    String shown = value.toString();
    if (value instanceof List<?> list) {
      shown =
          list.isEmpty()
              ? "none"
              : list.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }
    return name.replace('_', ' ') + ":" + " ".repeat(18 - name.length()) + shown;
  }
}
