package org.splicesig.cli.inspect;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.List;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;

public final class RosterView {
  private RosterView() {}

  public static void print(Shell shell, Roster roster) throws IOException {
    List<Member> members = roster.members();
    shell.println("key id:    " + roster.id() + " (" + roster.algorithm() + ")");
    shell.println("threshold: " + roster.threshold() + " of " + members.size());
    shell.println("authority: " + members.get(0));
    for (Member member : members.subList(1, members.size())) {
      shell.println("witness:   " + member);
    }
  }

  static void printJson(Shell shell, Roster roster) throws IOException {
    JsonGenerator json = Json.begin(shell);
    json.writeStringField("key_id", roster.id().toString());
    json.writeStringField("algorithm", roster.algorithm());
    json.writeNumberField("threshold", roster.threshold());
    json.writeArrayFieldStart("members");
    for (Member member : roster.members()) {
      json.writeStartObject();
      json.writeStringField("name", member.name());
      json.writeStringField("address", member.address().orElse(null));
      json.writeEndObject();
    }
    json.writeEndArray();
    Json.end(json);
  }
}
