package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;

/** How a run of the command ended. */
record Result(int status, String out, String err) {
  Result exits(int expected) {
    assertEquals(expected, status, err);
    return this;
  }

  Result prints(String text) {
    assertTrue(out.contains(text), out);
    return this;
  }

  Result warns(String text) {
    assertTrue(err.contains(text), err);
    return this;
  }

  /** Asserts status 2, and an error of a line or two that holds the text. */
  Result fails(String text) {
    assertTrue(err.startsWith("splicesig: ") && err.lines().count() <= 2, err);
    assertFalse(err.contains("Exception"), err);
    return exits(2).warns(text);
  }

  JsonNode json() throws IOException {
    return new ObjectMapper().readTree(out);
  }

  /** Returns the JSON's rejections, with single quotes for ease of comparison. */
  String rejected() throws IOException {
    return json().get("rejected").toString().replace('"', '\'');
  }
}
