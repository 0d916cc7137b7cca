package org.splicesig.grpc.config;

import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Parses YAML into nodes, not objects. A scalar stays the text that was typed, so each setting
 * decides what {@code no} or {@code 0123} means. An alias shares its node, so it cannot expand.
 */
final class Yaml {
  static final String EMPTY = " holds no settings";
  private static final int MAX_ALIASES = 1000;

  /** Parser errors that end by quoting a value, which may be a secret that begins with * or !. */
  private static final Pattern QUOTING =
      Pattern.compile(
          "(undefined alias|undefined tag handle|is not allowed|hexadecimal numbers).*");

  private Yaml() {}

  static ConfigValue read(Path file, TrackedFiles sources) throws ConfigException {
    return readIfAny(file, sources).orElseThrow(() -> new ConfigException(file + EMPTY));
  }

  /** Returns a mapping with no entries. */
  static ConfigValue nothing(Path file) {
    return new ConfigValue(file, "", 1, new MappingNode(Tag.MAP, List.of(), FlowStyle.BLOCK), null);
  }

  /** Returns empty for a file that has only comments, or nothing. */
  static Optional<ConfigValue> readIfAny(Path file, TrackedFiles sources) throws ConfigException {
    String text = sources.text(file);
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(MAX_ALIASES);
    StreamReader reader = new StreamReader(new StringReader(text));
    Node root;
    try {
      root = new Composer(new ParserImpl(reader, options), new Resolver(), options).getSingleNode();
    } catch (MarkedYAMLException e) {
      // The exception's message quotes the file, which may hold a plug-in's secret.
      Mark mark = e.getProblemMark();
      throw new ConfigException(
          file
              + (mark == null ? "" : ":" + (mark.getLine() + 1))
              + ": not valid YAML: "
              + (e.getContext() == null ? "" : e.getContext() + ", ")
              + QUOTING
                  .matcher(String.valueOf(e.getProblem()).replaceAll("\\s+", " "))
                  .replaceFirst("$1")
              + "\nIndent with spaces, and quote a value such as \"*\" or \"[::1]:50051\".");
    } catch (YAMLException e) {
      throw new ConfigException(file + ": not valid YAML: " + e.getMessage());
    } catch (RuntimeException e) {
      // The parser lets the JDK's own exceptions out, and those quote the value.
      throw new ConfigException(
          file
              + ":"
              + (reader.getLine() + 1)
              + ": not valid YAML: an escape or a tag cannot be read"
              + "\nPut a value that has a backslash, or begins with '!', in single quotes.");
    }
    return Optional.ofNullable(root)
        .map(node -> new ConfigValue(file, "", node.getStartMark().getLine() + 1, node, null));
  }
}
