package org.splicesig.chat;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who is in each room. Every server is given the same table. */
record Rooms(Map<String, Set<String>> members) {
  boolean has(String room, String user) {
    return members.getOrDefault(room, Set.of()).contains(user);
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
