package org.splicesig.grpc.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.Head;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.grpc.server.Authority;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.SignResult;

/**
 * After any sequence of edits, sound or broken, nothing has a right that the files do not give it,
 * and everybody whose files are sound is served. The model knows only what it last wrote.
 */
class ReloadPropertyTest extends Installation {
  private static final int ABSENT = -1;
  private static final int DAMAGED = -2;
  private static final List<SigningKey> KEYS =
      Stream.generate(SigningKey::generate).limit(5).toList();
  private static final List<ByteString> SIGNATURES =
      KEYS.stream().map(Installation::signedBy).toList();
  private static final String EXPIRED = "not_after: 2020-01-01";
  private static final String REVOKED = "revoked: true";
  private static final String BROKEN = "revoked: true\nwhy: stolen";

  private enum Entry {
    SIGNS,
    VERIFIES,
    BROKEN,
    REMOVED
  }

  /** A public key's file and the terms beside it. */
  private static final class Listing {
    final String signer;
    final String file;
    int key = ABSENT;
    int lastKey = ABSENT;
    String terms = "";

    Listing(String signer, String file) {
      this.signer = signer;
      this.file = file;
    }

    boolean isFaulty() {
      return key == DAMAGED
          || terms.equals(BROKEN)
          || (key == ABSENT && (!terms.isEmpty() || signer.equals("default")));
    }
  }

  private final List<Listing> listings =
      List.of(
          new Listing("default", "old.pub"),
          new Listing("alice", "signers/alice/a.pub"),
          new Listing("alice", "signers/alice/b.pub"),
          new Listing("bob", "signers/bob/a.pub"));

  /** By key, the outcomes of terms that it has had since the files last had no fault. */
  private final Map<Integer, Set<String>> lingering = new HashMap<>();

  private final List<Authority> authorities = new ArrayList<>();
  private final List<Channel> byCertificate = new ArrayList<>();
  private final Entry[] entries = {Entry.SIGNS, Entry.SIGNS};
  private final int[] tokens = {0, 0};
  private final Set<String> seen = new HashSet<>();

  // The clients of the last main file that was YAML: at the last reload, and as it stands.
  private Entry[] applied = entries.clone();
  private Entry[] written = entries.clone();

  private Set<Integer> trustedAuthorities = Set.of(0, 1);
  private int signingKey;
  private boolean mainFileIsFaulty;
  private Channel plain;
  private Random random;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void rightsFollowTheFiles(int seed) throws Exception {
    random = new Random(seed);
    install();
    for (int step = 0; step < 100; step++) {
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        edit();
      }
      if (step % 10 == 9) {
        mend();
      }
      settle();
      String where = "seed " + seed + ", step " + step + ": ";
      checkVerdicts(where);
      checkClients(where);
    }
    assertEquals(
        Set.of(
            "valid",
            "undecided",
            "unknown-key",
            "key-revoked",
            "key-not-valid-then",
            "signed",
            "denied",
            "refused",
            "unusable"),
        seen);
  }

  private void install() throws Exception {
    authorities.addAll(List.of(new Authority(), new Authority()));
    Authority issuer = authorities.get(0);
    Authority.Identity server = issuer.server();
    write("tls.pem", server.certificatePem() + server.keyPem());
    write("watcher", "w".repeat(32));
    Files.createDirectories(dir.resolve("signers"));
    setAuthorities(trustedAuthorities);
    setSigningKey(0);
    setKey(listings.get(0), 1);
    setToken(0, 0);
    setToken(1, 0);
    authority = "127.0.0.1";
    start(yaml());
    plain = connect(issuer.credentials(null));
    for (int client = 0; client < 2; client++) {
      String name = "c" + client;
      Authority.Identity own = authorities.get(client).client(name, name, Duration.ofHours(1));
      byCertificate.add(connect(issuer.credentials(own)));
      sign(byCertificate.get(client)); // The connection then outlasts its authority.
    }
  }

  private String yaml() {
    StringBuilder yaml =
        new StringBuilder(
            """
            signers: signers
            keys: {default: {file: a.key, retired: old.pub}}
            tls: {certificate: tls.pem, key: tls.pem, client_ca: ca.pem}
            clients:
              watcher: {tokens: {file: watcher}}
            """);
    for (int client = 0; client < 2; client++) {
      String rights =
          switch (entries[client]) {
            case SIGNS -> ", keys: default, contexts: '*'";
            case BROKEN -> ", keys: default, contexts: '*', expires: 2020-01-01";
            case VERIFIES, REMOVED -> "";
          };
      if (entries[client] != Entry.REMOVED) {
        yaml.append(
            "  c%d: {tokens: {file: t%1$d}, certificates: c%1$d%s}\n".formatted(client, rights));
      }
    }
    return yaml.toString();
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private int someKey() {
    return random.nextInt(4) == 0 ? oneOf(ABSENT, DAMAGED) : random.nextInt(KEYS.size());
  }

  private void edit() throws Exception {
    Listing listing = listings.get(random.nextInt(listings.size()));
    switch (random.nextInt(9)) {
      case 0, 1 -> setKey(listing, someKey());
      case 2, 3 -> {
        listing.terms = oneOf("", "", "", "", EXPIRED, REVOKED, BROKEN);
        put(listing.file + ".yaml", listing.terms.isEmpty() ? null : listing.terms);
      }
      case 4 -> setSigningKey(someKey());
      case 5 -> setToken(random.nextInt(2), oneOf(0, 1, ABSENT, DAMAGED));
      case 6 -> setAuthorities(oneOf(Set.of(0, 1), Set.of(0), Set.of(1), Set.of()));
      case 7 -> {
        entries[random.nextInt(2)] = oneOf(Entry.SIGNS, oneOf(Entry.values()));
        String extra = oneOf("", "", "grace: 1s", "grace: soon", "unknown: 1");
        configure(yaml() + extra);
        mainFileIsFaulty = extra.matches(".*soon|unknown.*");
        written = entries.clone();
      }
      default -> {
        put("s.yaml", oneOf("keys: {", "text", null));
        written = applied;
        mainFileIsFaulty = true;
      }
    }
  }

  /** With no fault left, the model allows one outcome only: the one that a restart would give. */
  private void mend() throws Exception {
    for (Listing listing : listings) {
      if (listing.isFaulty()) {
        setKey(listing, random.nextInt(KEYS.size()));
        listing.terms = "";
        put(listing.file + ".yaml", null);
      }
    }
    setSigningKey(Math.max(0, signingKey));
    setAuthorities(Set.of(0, 1));
    for (int client = 0; client < 2; client++) {
      setToken(client, Math.max(0, tokens[client]));
      entries[client] = oneOf(Entry.SIGNS, Entry.SIGNS, Entry.VERIFIES);
    }
    configure(yaml());
    written = entries.clone();
    mainFileIsFaulty = false;
  }

  private void put(String file, String content) throws IOException {
    if (content == null) {
      Files.deleteIfExists(dir.resolve(file));
    } else {
      write(file, content);
    }
  }

  private void putFaulty(String file, int fault) throws IOException {
    put(file, fault == ABSENT ? null : "damaged");
  }

  private void setKey(Listing listing, int key) throws IOException {
    listing.key = key;
    if (key < 0) {
      putFaulty(listing.file, key);
    } else {
      publish(KEYS.get(key), listing.file);
    }
  }

  private void setSigningKey(int key) throws IOException {
    signingKey = key;
    putFaulty("a.key", key < 0 ? key : ABSENT);
    if (key >= 0) {
      KeyFiles.write(KEYS.get(key), dir.resolve("a.key"));
    }
  }

  private static String letter(int client, int version) {
    return Character.toString('a' + 2 * client + version);
  }

  private void setToken(int client, int version) throws IOException {
    tokens[client] = version;
    if (version < 0) {
      putFaulty("t" + client, version);
    } else {
      write("t" + client, letter(client, version).repeat(32));
    }
  }

  private void setAuthorities(Set<Integer> trusted) throws Exception {
    trustedAuthorities = trusted;
    StringBuilder pem = new StringBuilder();
    for (int index : new TreeSet<>(trusted)) {
      pem.append(authorities.get(index).root.certificatePem());
    }
    put("ca.pem", trusted.isEmpty() ? oneOf("damaged", null) : pem.toString());
  }

  private Stream<Listing> listingsOf(String signer) {
    return listings.stream().filter(listing -> listing.signer.equals(signer));
  }

  private boolean isFaulty(String signer) {
    return listingsOf(signer).anyMatch(Listing::isFaulty)
        || (signer.equals("default") && signingKey < 0);
  }

  private boolean hasAnywhere(int key, String terms) {
    return listings.stream().anyMatch(l -> l.key == key && l.terms.equals(terms));
  }

  /** Returns the outcomes that the files allow. */
  private Set<String> allowed(String signer, int key) {
    boolean listed =
        listingsOf(signer).anyMatch(l -> l.key == key && !l.isFaulty())
            || (signer.equals("default") && signingKey == key);
    if (!listed) {
      return Set.of(isFaulty(signer) ? "undecided" : "unknown-key");
    }
    if (hasAnywhere(key, REVOKED)) {
      return Set.of("key-revoked");
    }
    if (hasAnywhere(key, BROKEN)) {
      boolean wasRevoked = lingering.get(key).contains("key-revoked");
      return wasRevoked ? Set.of("undecided", "key-revoked") : Set.of("undecided");
    }
    boolean expired = listingsOf(signer).anyMatch(l -> l.key == key && l.terms.equals(EXPIRED));
    String verdict = expired ? "key-not-valid-then" : "valid";
    Set<String> allowed = new HashSet<>(lingering.getOrDefault(key, Set.of()));
    allowed.add(verdict);
    return allowed;
  }

  /** Terms that go missing still apply while there is a fault, as do those of a lost key file. */
  private void noteLingeringTerms(List<String> signers) {
    if (signers.stream().noneMatch(this::isFaulty)
        && !mainFileIsFaulty
        && !trustedAuthorities.isEmpty()
        && Arrays.stream(tokens).allMatch(version -> version >= 0)
        && !List.of(written).contains(Entry.BROKEN)) {
      lingering.clear();
    }
    for (Listing listing : listings) {
      listing.lastKey = listing.key >= 0 ? listing.key : listing.lastKey;
      if (listing.terms.isEmpty()) {
        continue;
      }
      String outcome = listing.terms.equals(REVOKED) ? "key-revoked" : "key-not-valid-then";
      for (Listing meant :
          listing.key == ABSENT ? listingsOf(listing.signer).toList() : List.of(listing)) {
        lingering
            .computeIfAbsent(meant.key >= 0 ? meant.key : meant.lastKey, absent -> new HashSet<>())
            .add(listing.isFaulty() ? "undecided" : outcome);
      }
    }
  }

  private void checkVerdicts(String where) {
    List<String> signers = List.of("default", "alice", "bob");
    noteLingeringTerms(signers);
    channel = plain;
    channel = bearing("w");
    for (String signer : signers) {
      for (int key = 0; key < KEYS.size(); key++) {
        String outcome = outcome(verify(signer, SIGNATURES.get(key)));
        Set<String> allowed = allowed(signer, key);
        assertTrue(allowed.contains(outcome), where + signer + key + outcome + allowed);
        seen.add(outcome);
      }
    }
  }

  private void checkClients(String where) {
    applied = written;
    boolean usable =
        signingKey >= 0 && outcome(verify("default", SIGNATURES.get(signingKey))).equals("valid");
    channel = plain;
    for (int client = 0; client < 2; client++) {
      String served =
          switch (applied[client]) {
            case SIGNS -> usable ? "signed" : "unusable";
            case VERIFIES -> "denied";
            case BROKEN, REMOVED -> "refused";
          };
      assertEquals(
          trustedAuthorities.contains(client) ? served : "refused",
          trySigning(byCertificate.get(client)),
          where + "certificate " + client);
      for (int version = 0; version < 2; version++) {
        assertEquals(
            tokens[client] == version ? served : "refused",
            trySigning(bearing(letter(client, version))),
            where + "token " + letter(client, version));
      }
    }
  }

  private String trySigning(Channel caller) {
    String outcome;
    try {
      SignResult result = trySign(caller);
      if (result.hasSignature()) {
        Head head = SignatureInfo.parse(result.getSignature().toByteArray()).head();
        assertEquals(KEYS.get(signingKey).publicKey().id(), head.keyId());
        outcome = "signed";
      } else {
        boolean denied = result.getError().getCode() == ErrorCode.ERROR_CODE_PERMISSION_DENIED;
        outcome = denied ? "denied" : "unusable";
      }
    } catch (StatusRuntimeException e) {
      assertEquals(Status.Code.UNAUTHENTICATED, e.getStatus().getCode());
      outcome = "refused";
    } catch (RejectedException e) {
      throw new AssertionError(e);
    }
    seen.add(outcome);
    return outcome;
  }
}
