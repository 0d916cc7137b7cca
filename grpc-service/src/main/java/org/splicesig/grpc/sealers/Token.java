package org.splicesig.grpc.sealers;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.CharBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Provider;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The process's connection to one token. Thread-safe.
 *
 * <p>All keys and reloads share it, because a PKCS#11 login belongs to the whole process, and
 * because a SunPKCS11 provider cannot be closed: each keeps a thread for good. For the same reason
 * nothing ever logs out.
 */
final class Token {
  private static final Map<Slot, Token> ALL = new ConcurrentHashMap<>();

  final Slot slot;
  private final ReentrantLock lock = new ReentrantLock();

  /** The token's answer to each PIN that it refused. It locks after a few, so none is repeated. */
  private final Map<CharBuffer, String> refused = new HashMap<>();

  private @Nullable Provider provider;
  private long failuresInARow;

  private Token(Slot slot) {
    this.slot = slot;
  }

  static Token at(Slot slot) {
    return ALL.computeIfAbsent(slot, Token::new);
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
    if (provider != null) {
      try {
        return load(provider, pin);
      } catch (IOException e) {
        // A provider never drops dead sessions from its pool, so only a new one cures them. Where
        // that does not help, try it ever more rarely.
        if (refused.containsKey(CharBuffer.wrap(pin)) || Long.bitCount(++failuresInARow) != 1) {
          throw e;
        }
        provider = null;
      }
    }
    provider = slot.newProvider();
    return load(provider, pin);
  }

  private KeyStore load(Provider from, char[] pin) throws IOException {
    String refusal = refused.get(CharBuffer.wrap(pin));
    if (refusal != null) {
      throw pinRefused(refusal);
    }
    try {
      KeyStore store = KeyStore.getInstance("PKCS11", from);
      store.load(null, pin);
      failuresInARow = 0;
      return store;
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      String reason = Causes.root(e);
      if (reason.contains("CKR_PIN_")) {
        refused.put(CharBuffer.wrap(pin), reason);
        throw pinRefused(reason);
      }
      throw new IOException("cannot read a token in " + slot + ": " + reason, e);
    }
  }

  private IOException pinRefused(String reason) {
    return new IOException(
        "the token in "
            + slot
            + " refused the PIN ("
            + reason
            + ")\nSo that the token does not lock, this PIN is not sent again until a restart.");
  }
}
