package org.splicesig;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.splicesig.Signing.KEY;

import com.google.protobuf.ByteString;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.bouncycastle.crypto.BlockCipher;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.params.KeyParameter;
import org.splicesig.proto.v1.Signature;

/**
 * A batch with a head of kind 1, and its signatures and bundles, as docs/format.md describes them.
 * It shares no hashing or encoding with the library. Each span of leaves has one seed.
 */
final class ModelBatch {
  final MessageList messages;
  final byte[] head;

  /** A test may put a false one here. */
  byte[] seal;

  private final int size;
  private final byte[][] salts;
  private final Map<Integer, byte[]> seedByFirstLeaf = new HashMap<>();
  private final Map<List<Integer>, byte[]> hashes = new HashMap<>();

  /** A seeded span begins at leaf 0 and at each of {@code seedStarts}. */
  ModelBatch(int size, int... seedStarts) {
    this.size = size;
    messages =
        MessageList.ofMessages(
            IntStream.range(0, size)
                .mapToObj(i -> Signing.message(i).withContext("c".repeat(i % 3 * 5)))
                .toList());
    salts = new byte[size][16];
    Random random = new Random(size);
    BlockCipher aes = AESEngine.newInstance();
    for (int leaf = 0, first = 0; leaf < size; leaf++) {
      if (leaf == 0 || Arrays.binarySearch(seedStarts, leaf) >= 0) {
        byte[] seed = new byte[16];
        random.nextBytes(seed);
        seedByFirstLeaf.put(leaf, seed);
        aes.init(true, new KeyParameter(seed));
        first = leaf;
      }
      aes.processBlock(ByteBuffer.allocate(16).putInt(12, leaf - first).array(), 0, salts[leaf], 0);
    }
    head = head(size, hash(0, size));
    seal = KEY.seal(concatenate("splicesig/v1\0".getBytes(US_ASCII), head)).join();
  }

  static byte[] head(int size, byte[] root) {
    return ByteBuffer.allocate(61)
        .put((byte) 1)
        .put(KEY.publicKey().id().bytes())
        .putLong(Signing.START.toEpochMilli())
        .putInt(size)
        .put(root)
        .array();
  }

  static byte[] bundle(byte[]... parts) {
    return concatenate(
        new byte[] {'S', 'S', 'B', 'N', 1}, number(parts.length), concatenate(parts));
  }

  /** Returns a part with no splice. */
  static byte[] part(byte[] head, byte[] seal, byte[] nodes, byte[]... spans) {
    byte[] sealLength = Arrays.copyOfRange(number(seal.length), 2, 4);
    return concatenate(
        new byte[][] {
          head, sealLength, seal, number(spans.length), concatenate(spans), nodes, {0}
        });
  }

  static byte[] span(int first, int count, int form, byte[] salts) {
    return concatenate(number(first), number(count), new byte[] {(byte) form}, salts);
  }

  private static byte[] number(int value) {
    return ByteBuffer.allocate(4).putInt(value).array();
  }

  byte[] seededSpan(int first, int count) {
    return span(first, count, 1, seedByFirstLeaf.get(first));
  }

  byte[] listedSpan(int first, int count) {
    return span(first, count, 2, concatenate(Arrays.copyOfRange(salts, first, first + count)));
  }

  byte[] partOf(byte[]... spans) {
    BitSet covered = new BitSet();
    for (byte[] span : spans) {
      ByteBuffer fields = ByteBuffer.wrap(span);
      covered.set(fields.getInt(0), fields.getInt(0) + fields.getInt(4));
    }
    ByteArrayOutputStream nodes = new ByteArrayOutputStream();
    writeNodes(covered, 0, size, nodes);
    return part(head, seal, nodes.toByteArray(), spans);
  }

  /** Returns the part that packing these leaves gives. */
  byte[] packedPart(BitSet leaves) {
    return partOf(
        leaves.stream()
            .filter(leaf -> leaf == 0 || !leaves.get(leaf - 1))
            .mapToObj(first -> listedSpan(first, leaves.nextClearBit(first) - first))
            .toArray(byte[][]::new));
  }

  /** Returns the bundle of the whole batch, which must have one seed. */
  byte[] whole() {
    return bundle(partOf(seededSpan(0, size)));
  }

  MessageList messagesAt(int... leaves) {
    return MessageList.ofMessages(Arrays.stream(leaves).mapToObj(messages::get).toList());
  }

  byte[] signature(int leaf) {
    return Signature.newBuilder()
        .setHead(ByteString.copyFrom(head))
        .setSeal(ByteString.copyFrom(seal))
        .setLeafIndex(leaf)
        .setSalt(ByteString.copyFrom(salts[leaf]))
        .setPath(ByteString.copyFrom(path(leaf, 0, size)))
        .build()
        .toByteArray();
  }

  private byte[] path(int leaf, int from, int to) {
    if (to - from == 1) {
      return new byte[0];
    }
    int middle = middle(from, to);
    return leaf < middle
        ? concatenate(path(leaf, from, middle), hash(middle, to))
        : concatenate(path(leaf, middle, to), hash(from, middle));
  }

  private void writeNodes(BitSet covered, int from, int to, ByteArrayOutputStream out) {
    if (covered.get(from, to).isEmpty()) {
      out.writeBytes(hash(from, to));
    } else if (to - from > 1) {
      writeNodes(covered, from, middle(from, to), out);
      writeNodes(covered, middle(from, to), to, out);
    }
  }

  private byte[] hash(int from, int to) {
    byte[] hash = hashes.get(List.of(from, to));
    if (hash == null) {
      Message first = messages.get(from);
      byte[] data =
          to - from == 1
              ? concatenate(new byte[] {0}, salts[from], first.digest(), first.context())
              : concatenate(
                  new byte[] {1}, hash(from, middle(from, to)), hash(middle(from, to), to));
      SHA256Digest sha256 = new SHA256Digest();
      sha256.update(data, 0, data.length);
      hash = new byte[32];
      sha256.doFinal(hash, 0);
      hashes.put(List.of(from, to), hash);
    }
    return hash;
  }

  private static int middle(int from, int to) {
    return from + Integer.highestOneBit(to - from - 1);
  }
}
