package org.splicesig.replay.result;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.result.Capacity.Choice;
import org.splicesig.replay.result.Capacity.Totals;

/**
 * The rule by which the cheapest choice is advised. Each figure in turn drops the choices that need
 * over a tenth more than the least, and the simplest of those left wins. No peak rate or latency
 * counts, since those vary from one measurement of the costs to the next.
 */
final class ChoiceRule {
  private static final double TOLERANCE = 1.1;

  private enum Figure {
    CORES,
    MONEY,
    SEALS,
    BYTES;

    double of(Choice choice) {
      Totals fleet = Objects.requireNonNull(choice.sizing()).fleet();
      return switch (this) {
        case CORES -> (double) fleet.cores();
        case MONEY -> Objects.requireNonNull(fleet.month().cost());
        case SEALS -> fleet.month().seals();
        case BYTES -> fleet.month().storedBytes();
      };
    }
  }

  private ChoiceRule() {}

  /** Takes choices with the simplest first, and returns null if none meets the target. */
  static @Nullable Choice cheapest(List<Choice> choices, Capacity.Target target) {
    List<Figure> figures = new ArrayList<>(List.of(Figure.CORES));
    if (target.sealPrice() != null && target.storagePrice() != null) {
      figures.add(Figure.MONEY);
    }
    figures.addAll(
        target.metered()
            ? List.of(Figure.SEALS, Figure.BYTES)
            : List.of(Figure.BYTES, Figure.SEALS));
    List<Choice> left = new ArrayList<>(choices);
    left.removeIf(choice -> choice.sizing() == null);
    for (Figure figure : figures) {
      double least = left.stream().mapToDouble(figure::of).min().orElse(0);
      left.removeIf(choice -> figure.of(choice) > TOLERANCE * least);
    }
    return left.stream()
        .filter(choice -> left.stream().noneMatch(other -> needsLessOfAll(other, choice)))
        .findFirst()
        .orElse(null);
  }

  private static boolean needsLessOfAll(Choice one, Choice other) {
    return Stream.of(Figure.CORES, Figure.SEALS, Figure.BYTES)
        .allMatch(figure -> figure.of(one) < figure.of(other));
  }
}
