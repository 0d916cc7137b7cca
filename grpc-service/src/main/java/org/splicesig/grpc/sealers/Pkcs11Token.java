package org.splicesig.grpc.sealers;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.CharBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Provider;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.TimeSource;
import org.splicesig.internal.io.Failures;

/**
 * The process's connection to one token. Thread-safe.
 *
 * <p>All keys and reloads share it, because a PKCS#11 login belongs to the whole process, and
 * because a SunPKCS11 provider cannot be closed. For the same reason nothing ever logs out.
 */
final class Pkcs11Token {
  /** The least time between new providers while logins keep failing. */
  static final Duration RECONNECT = Duration.ofSeconds(10);

  /**
   * The same interval while the token is out of its slot. It is longer because each such provider
   * polls for the token on a thread that ends only when the token is back.
   */
  static final Duration RECONNECT_WHILE_ABSENT = Duration.ofMinutes(10);

  /** The errors that count towards locking a token. A locked or expired PIN may be correct. */
  private static final Pattern WRONG_PIN = Pattern.compile("CKR_PIN_(INCORRECT|INVALID|LEN_RANGE)");

  private static final Map<Pkcs11Slot, Pkcs11Token> ALL = new ConcurrentHashMap<>();

  final Pkcs11Slot slot;
  private final IOSupplier<Provider> connector;
  private final TimeSource time;
  private final ReentrantLock lock = new ReentrantLock();

  /** The error for each wrong PIN. A token locks after a few, so no wrong PIN is sent twice. */
  private final Map<CharBuffer, String> wrongPins = new HashMap<>();

  private @Nullable Provider provider;
  private long connectedAt;

  /** Whether the provider has ever read the token. */
  private boolean worked;

  Pkcs11Token(Pkcs11Slot slot, IOSupplier<Provider> connector, TimeSource time) {
    this.slot = slot;
    this.connector = connector;
    this.time = time;
  }

  static Pkcs11Token at(Pkcs11Slot slot) {
    return ALL.computeIfAbsent(
        slot, absent -> new Pkcs11Token(slot, slot::newProvider, TimeSource.system()));
  }

  /** Logs in if need be, and returns the token's present content. */
  KeyStore logIn(char[] pin) throws IOException {
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for " + slot);
    }
    try {
      return logInOrReconnect(pin);
    } finally {
      lock.unlock();
    }
  }

  private KeyStore logInOrReconnect(char[] pin) throws IOException {
    String answer = wrongPins.get(CharBuffer.wrap(pin));
    if (answer != null) {
      throw wrongPin(answer);
    }
    if (provider != null) {
      try {
        return load(provider, pin);
      } catch (UnreachableException e) {
        // A provider never drops dead sessions from its pool, so recovery needs a new provider.
        Duration pause = provider.getServices().isEmpty() ? RECONNECT_WHILE_ABSENT : RECONNECT;
        if (!worked && time.nanoTime() - connectedAt < pause.toNanos()) {
          throw e;
        }
        provider = null;
      }
    }
    provider = connector.get();
    connectedAt = time.nanoTime();
    worked = false;
    return load(provider, pin);
  }

  private KeyStore load(Provider from, char[] pin) throws IOException {
    try {
      KeyStore store = KeyStore.getInstance("PKCS11", from);
      store.load(null, pin);
      worked = true;
      return store;
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      String reason = Failures.rootMessage(e);
      String cannotRead = "cannot read a token in " + slot + ": " + reason;
      if (reason.contains("CKA_LABEL")) {
        throw new IOException(
            cannotRead
                + "\nJava reads no key of a token on which a secret key's label is used twice."
                + " Change that label with the HSM's tools, or sign with a token of its own.",
            e);
      }
      if (WRONG_PIN.matcher(reason).find()) {
        wrongPins.put(CharBuffer.wrap(pin), reason);
        throw wrongPin(reason);
      }
      if (reason.contains("CKR_PIN_")) {
        throw new IOException(
            cannotRead + "\nHave the token's security officer unlock or renew the PIN.", e);
      }
      throw new UnreachableException(cannotRead, e);
    }
  }

  private IOException wrongPin(String answer) {
    return new IOException(
        "the token in "
            + slot
            + " refused the PIN ("
            + answer
            + ")\nSo that the token does not lock, this PIN is not sent again until a restart.");
  }

  /** A failure that a new provider may cure. */
  private static final class UnreachableException extends IOException {
    private static final long serialVersionUID = 1;

    UnreachableException(String message, Throwable cause) {
      super(message, cause);
    }
  }
}
