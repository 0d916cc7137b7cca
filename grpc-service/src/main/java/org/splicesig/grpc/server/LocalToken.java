package org.splicesig.grpc.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.wire.LocalTokenFiles;

/**
 * The token that signing needs on a service with no configured clients, so that other users of the
 * machine cannot sign. Thread-safe.
 *
 * <p>A token is valid only while the service holds its port. So whatever a client sends to a later
 * holder of that port is worthless, provided that the client read it before connecting.
 */
final class LocalToken {
  private record Issued(LocalTokenFiles.Entry entry, String sha256) {}

  private final LocalTokenFiles files = LocalTokenFiles.ofThisUser();

  /** Null unless the service is listening. */
  @GuardedBy("this")
  private @Nullable InetSocketAddress address;

  private volatile @Nullable Issued issued;

  /** Makes the first token. The service must be listening on this address. */
  synchronized void issue(InetSocketAddress bound) throws IOException {
    try {
      replace(bound);
    } catch (IOException e) {
      throw new IOException(
          e.getMessage()
              + "\nMake one of them this user's own directory, with mode 700, or configure clients.",
          e);
    }
    address = bound;
  }

  private void replace(InetSocketAddress bound) throws IOException {
    LocalTokenFiles.Entry entry = files.create(bound);
    issued = new Issued(entry, Credentials.sha256(entry.token()));
  }

  /** Replaces the token if its file is gone or changed, or its directory is no longer private. */
  synchronized void replaceIfLost() {
    Issued old = issued;
    if (address == null || (old != null && files.holds(old.entry))) {
      return;
    }
    issued = null;
    try {
      replace(address);
      Service.LOG.log(
          Level.INFO,
          "the token's file was deleted, changed or exposed; a new one is in " + file().get());
    } catch (IOException e) {
      if (old != null) {
        Service.LOG.log(Level.ERROR, "nobody can sign: " + e.getMessage());
      }
    }
  }

  /** Ends the token and deletes its file. The service must still be holding its port. */
  synchronized void withdraw() {
    Issued old = issued;
    address = null;
    issued = null;
    try {
      if (old != null) {
        files.delete(old.entry);
      }
    } catch (IOException e) {
      Service.LOG.log(Level.WARNING, "cannot delete the old token's file: " + e.getMessage());
    }
  }

  Optional<Path> file() {
    return Optional.ofNullable(issued).map(current -> current.entry.file());
  }

  boolean isIn(Credentials credentials) {
    Issued current = issued;
    return current != null && current.sha256.equals(credentials.tokenSha256());
  }

  /** Refuses a call that lacks the token. While there is none, the caller is to try again. */
  void require(Credentials credentials) throws StatusException {
    Issued current = issued;
    if (current == null) {
      throw Status.UNAVAILABLE
          .withDescription("the server is starting or stopping, or cannot write its token")
          .asException();
    }
    // By hash, so that the time a comparison takes says nothing about the token.
    if (!current.sha256.equals(credentials.tokenSha256())) {
      throw Status.UNAUTHENTICATED
          .withDescription(
              (credentials.tokenSha256() == null ? "no token was sent" : "the token is wrong")
                  + ": signing needs the one in "
                  + current.entry.file()
                  + ", which only the server's user can read")
          .asException();
    }
  }
}
