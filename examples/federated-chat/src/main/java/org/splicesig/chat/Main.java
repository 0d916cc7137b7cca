package org.splicesig.chat;

import static org.splicesig.chat.Federation.A;
import static org.splicesig.chat.Federation.B;
import static org.splicesig.chat.Federation.C;
import static org.splicesig.chat.Federation.ROOM;
import static org.splicesig.chat.Federation.USER1;
import static org.splicesig.chat.Federation.USER2;
import static org.splicesig.chat.Federation.USER3;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.verify.VerifyStats;

/** Runs a demonstration and describes each step. Its counts come from the queues or the disk. */
public final class Main {
  private Main() {}

  /** Keeps the servers' files in a new directory under {@code args[0]}, or the temporary one. */
  public static void main(String[] args) throws IOException {
    Path parent = Path.of(args.length > 0 ? args[0] : System.getProperty("java.io.tmpdir"));
    try (Federation chat = new Federation(Files.createTempDirectory(parent, "chat"))) {
      System.out.println("user1 sends 100 posts; user2 is online and user3 is not.");
      chat.server(B).inbox().login(USER2).join();
      chat.chat(USER1, 10);
      chat.server(B).inbox().login(USER2).join();
      System.out.printf("  %s: %d seals%n", A, chat.server(A).signStats().seals());
      report(chat, B);
      report(chat, C);

      System.out.println("user3 logs in.");
      List<Envelope> history = chat.visit(USER3);
      System.out.printf("  user3 reads %d posts%n", history.size());
      report(chat, C);

      System.out.println("A relay replays one post and alters another; b.example poses as user1.");
      Envelope real = history.get(0);
      chat.inject(C, real);
      chat.inject(C, new Envelope(new Post(USER1, ROOM, 0, "altered"), real.signature()));
      chat.inject(C, chat.signAs(B, chat.post(USER1)));
      System.out.printf("  user3 reads %d posts%n", chat.visit(USER3).size());
      report(chat, C);

      System.out.println("a.example rotates its key in the middle of 40 posts.");
      chat.chat(USER1, 2);
      CompletableFuture<Void> delivered = chat.burst(USER1, 20);
      long queued = chat.server(A).signStats().depth();
      chat.server(A).rotateKey();
      delivered.join();
      System.out.printf(
          "  %d were queued for signing; user3 reads %d posts%n", queued, chat.visit(USER3).size());
      report(chat, C);

      System.out.println("user1 and user2 send 30 each; a.example stops and c.example restarts.");
      chat.chat(USER1, 3);
      chat.chat(USER2, 3);
      chat.stop(A);
      chat.stop(C);
      chat.start(C);
      report(chat, C);

      System.out.println("a.example is back, and its keys with it.");
      chat.start(A);
      chat.server(C).inbox().retry(A).join();
      System.out.printf("  user3 reads %d posts%n", chat.visit(USER3).size());
      report(chat, C);
    }
  }

  private static void report(Federation chat, String server) {
    Inbox inbox = chat.server(server).inbox();
    VerifyStats stats = inbox.stats();
    System.out.printf(
        "  %s since it started: public-key checks %d, valid %d, rejected %s; unverified now %d%n",
        server,
        stats.publicKeyChecks(),
        stats.valid(),
        stats.rejected(),
        inbox.unverifiedCount().join());
  }
}
