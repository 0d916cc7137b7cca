package org.splicesig.replay.capacity;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.Traffic;

/** How a sample of traffic divides among the servers. */
final class ServerLoads {
  /** Counting stops at this many messages plus deliveries, as more would not change the shares. */
  private static final long ENOUGH = 3_000_000;

  static final double DAY = 86_400;

  /** What one server, or all of them, sent and received. */
  static final class Load {
    double signed;
    double sent;
    double sentBytes;
    double received;
    double receivedBytes;

    /** The sum of the times that deliveries wait for a reader, up to a day each. */
    double deferredSeconds;

    double of(Stage stage) {
      return stage == Stage.SIGNING ? signed : received;
    }
  }

  final Load total = new Load();
  final Load[] servers;
  private long messages;

  ServerLoads(Traffic traffic, StreamChoice stream) {
    servers = new Load[traffic.homes().servers()];
    Arrays.setAll(servers, server -> new Load());
    Source<Post> posts = traffic.all();
    for (Post post; messages + total.sent < ENOUGH && (post = posts.next()) != null; messages++) {
      send(total, post, stream);
      send(servers[post.home()], post, stream);
      for (int i = 0; i < post.to().length; i++) {
        receive(total, post, post.neededAt()[i]);
        receive(servers[post.to()[i]], post, post.neededAt()[i]);
      }
    }
  }

  private static void send(Load load, Post post, StreamChoice stream) {
    load.signed += stream == StreamChoice.SERVER ? post.to().length : 1;
    load.sent += post.to().length;
    load.sentBytes += (double) post.to().length * post.size();
  }

  private static void receive(Load load, Post post, long neededAt) {
    load.received++;
    load.receivedBytes += post.size();
    load.deferredSeconds += Math.min(DAY, (neededAt - post.at()) / 1e9);
  }

  int busiest(Stage stage) {
    return IntStream.range(0, servers.length)
        .boxed()
        .max(Comparator.comparingDouble(server -> servers[server].of(stage)))
        .orElseThrow();
  }

  /** Returns how many messages a server's queue handles for each message sent in the fleet. */
  double share(int server, Stage stage) {
    return servers[server].of(stage) / messages;
  }

  /** Returns the standard deviation of the servers' shares. */
  double deviation(Stage stage) {
    double mean = meanShare(stage);
    return Math.sqrt(
        IntStream.range(0, servers.length)
                .mapToDouble(i -> Math.pow(share(i, stage) - mean, 2))
                .sum()
            / servers.length);
  }

  double meanShare(Stage stage) {
    return total.of(stage) / servers.length / messages;
  }
}
