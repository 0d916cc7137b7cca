package org.splicesig.chat;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who is in each room. Every server is given the same table. */
record Rooms(Map<String, Set<String>> members) {
  boolean has(String room, String user) {
    return members.getOrDefault(room, Set.of()).contains(user);
  }

  /** Returns whether these posts fit a transaction: all by one server's members of one room. */
  boolean allow(List<Post> posts) {
    if (posts.isEmpty() || posts.size() > Transaction.MAX_POSTS) {
      return false;
    }
    String origin = posts.get(0).origin();
    String room = posts.get(0).room();
    return posts.stream()
        .allMatch(
            post ->
                post.origin().equals(origin)
                    && post.room().equals(room)
                    && has(room, post.sender()));
  }

  List<String> servers(String room) {
    return members.getOrDefault(room, Set.of()).stream().map(Post::serverOf).distinct().toList();
  }

  List<String> usersAt(String server, String room) {
    return members.getOrDefault(room, Set.of()).stream()
        .filter(user -> Post.serverOf(user).equals(server))
        .toList();
  }
}
