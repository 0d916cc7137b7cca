package org.splicesig.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.splicesig.RejectedException;

/** Verified posts, each kept once, in the transactions that brought them. Not thread-safe. */
final class AcceptedPosts {
  private final TransactionStore store;

  /** An empty file for each deleted post, so that a replay does not bring it back. */
  private final Path deleted;

  /** The name of each post's transaction, by the post's key. */
  private final Map<String, String> index = new HashMap<>();

  AcceptedPosts(Path directory) throws IOException {
    store = new TransactionStore(directory.resolve("accepted"));
    deleted = Files.createDirectories(directory.resolve("deleted"));
    for (String name : store.names()) {
      store.read(name).posts().forEach(post -> index.put(key(post), name));
    }
  }

  /** Stores the posts that are new. Replays verify too, in any order or mix, and end here. */
  void add(String name, Transaction transaction) throws IOException, RejectedException {
    Map<String, Post> fresh = new LinkedHashMap<>();
    for (Post post : transaction.posts()) {
      String key = key(post);
      if (!index.containsKey(key) && !Files.exists(deleted.resolve(key))) {
        fresh.putIfAbsent(key, post);
      }
    }
    if (!fresh.isEmpty()) {
      store.write(name, transaction.cutTo(List.copyOf(fresh.values())));
      fresh.keySet().forEach(key -> index.put(key, name));
    }
  }

  /** Deletes a post, or keeps it out if it has yet to arrive. Safe to repeat after a crash. */
  void delete(Post post) throws IOException, RejectedException {
    String key = key(post);
    CrashSafeFiles.write(deleted.resolve(key), new byte[0]);
    String name = index.get(key);
    if (name == null) {
      return;
    }
    Transaction whole = store.read(name);
    List<Post> rest = whole.posts().stream().filter(other -> !key(other).equals(key)).toList();
    if (rest.isEmpty()) {
      store.remove(name);
    } else {
      // Cut while the post is still here: without it, the old bundle proves none of the rest.
      store.write(name, whole.cutTo(rest));
    }
    index.remove(key);
  }

  byte[] signatureOf(Post post) throws IOException, RejectedException {
    String name = index.get(key(post));
    if (name == null) {
      throw new NoSuchElementException("no post " + post.id() + " of " + post.sender());
    }
    return store.read(name).signatureOf(post);
  }

  List<Post> readAll() throws IOException {
    List<Post> posts = new ArrayList<>();
    for (String name : store.names()) {
      posts.addAll(store.read(name).posts());
    }
    return posts;
  }

  /** Identifies a post by its signed sender and id, whatever signs it. */
  private static String key(Post post) {
    return CrashSafeFiles.nameFor((post.sender() + "\n" + post.id()).getBytes(UTF_8));
  }
}
