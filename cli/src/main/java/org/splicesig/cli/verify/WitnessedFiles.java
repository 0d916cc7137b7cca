package org.splicesig.cli.verify;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.splicesig.SignatureInfo;
import org.splicesig.Verified;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;
import org.splicesig.cli.io.SignatureText;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import org.splicesig.internal.io.Wording;
import org.splicesig.keys.KeyId;

/** Reports when, and by which members, each valid file under a roster was sealed. */
final class WitnessedFiles {
  /** The most names in the text output, since a group may have thousands. JSON lists all. */
  private static final int NAMES_IN_TEXT = 16;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Claim(
      String file, Roster roster, byte[] seal, CompletableFuture<Verified> verdict) {
    Instant time() {
      return verdict.join().signedAt();
    }

    /**
     * Returns the seal's signers, or none if only a later seal was checked: a dishonest quorum can
     * splice to a false seal that names anyone.
     */
    List<String> names() {
      return verdict.join().sealChecked()
          ? roster.signers(seal).stream().map(Member::name).toList()
          : List.of();
    }
  }

  private final CompanionKind kind;
  private final Map<KeyId, Roster> rosters;
  private final List<Claim> claims = new ArrayList<>();

  WitnessedFiles(CompanionKind kind, Map<KeyId, Roster> rosters) {
    this.kind = kind;
    this.rosters = rosters;
  }

  void add(String file, byte[] signature, CompletableFuture<Verified> verdict) {
    if (rosters.isEmpty()) {
      return;
    }
    SignatureInfo info = SignatureText.parseOrNull(signature);
    if (info == null) {
      return; // The file's verdict reports the unreadable signature.
    }
    Roster roster = rosters.get(info.keyId());
    if (roster != null) {
      claims.add(new Claim(file, roster, info.seal(), verdict));
    }
  }

  /** Returns the claims that verified. Call it only once every verdict is complete. */
  private List<Claim> valid() {
    return claims.stream().filter(claim -> !claim.verdict.isCompletedExceptionally()).toList();
  }

  void print(Shell shell) throws IOException {
    for (Claim claim : valid()) {
      List<String> names = claim.names();
      shell.println(
          Wording.printable(
              (claim.file + ": " + kind.verb() + " at " + claim.time() + ", ")
                  + (names.isEmpty() ? "vouched for by a later seal" : list(names, claim.roster))));
    }
  }

  private static String list(List<String> names, Roster roster) {
    int shown = Math.min(names.size(), NAMES_IN_TEXT);
    return ("witnessed by " + names.size() + " of " + roster.members().size())
        + (": " + String.join(", ", names.subList(0, shown)))
        + (shown < names.size() ? " and " + (names.size() - shown) + " more" : "");
  }

  /** Writes a {@code witnessed} field, if any key is a roster. */
  void write(JsonGenerator json) throws IOException {
    if (rosters.isEmpty()) {
      return;
    }
    json.writeArrayFieldStart("witnessed");
    for (Claim claim : valid()) {
      json.writeStartObject();
      json.writeStringField("file", claim.file);
      json.writeStringField("time", claim.time().toString());
      json.writeStringField("key_id", claim.roster.id().toString());
      Json.field(json, "witnesses", claim.names());
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
