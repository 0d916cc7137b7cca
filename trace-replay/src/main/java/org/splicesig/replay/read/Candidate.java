package org.splicesig.replay.read;

import java.util.List;

/**
 * A column whose name and values fit a role, or a date column with its time of day. A candidate is
 * taken only if every other has the same values, or fits worse in some way and better in none.
 * Where candidates are better in different ways, nothing is weighed: the user chooses.
 *
 * @param shape how much the values say about a time; the same for all candidates for another role
 * @param doubtful whether it may well be something else, and so cannot rule out another field
 */
record Candidate(
    List<SampledColumn> columns, ColumnNames.Match name, CellShape shape, boolean doubtful) {
  /** Returns the one column that may be taken, the several to choose from, or none. */
  static List<SampledColumn> unbeaten(List<Candidate> all) {
    List<Candidate> best =
        all.stream().filter(c -> all.stream().noneMatch(o -> o.beats(c))).toList();
    boolean same = best.stream().map(c -> c.first().cells).distinct().count() == 1;
    long count = same && !best.get(0).first().cells.isEmpty() ? 1 : best.size();
    return best.stream().limit(count).map(Candidate::first).toList();
  }

  private SampledColumn first() {
    return columns.get(0);
  }

  private boolean beats(Candidate other) {
    int byName = name.fit().compareTo(other.name.fit());
    boolean sameField = name.stem().equals(other.name.stem());
    // A date alone says nothing of the time of day, so it does not say all that a number may.
    boolean coarser = shape == CellShape.DATE && other.shape == CellShape.NUMBER;
    boolean sparser =
        first().cells.isEmpty() || 2 * first().filledShare < other.first().filledShare;
    if (byName < 0
        || name.depth() > other.name.depth()
        || !shape.atLeast(other.shape)
        || coarser
        || sparser) {
      return false;
    } else if (name.depth() < other.name.depth() || byName > 0) {
      return !doubtful || sameField;
    } else if (shape == other.shape) {
      return sameField && name.ending() < other.name.ending();
    }
    // A zone is an advantage only if both columns record the same moments.
    return other.shape == CellShape.DATE_AND_CLOCK ? minutes().equals(other.minutes()) : !doubtful;
  }

  /** Returns each time's minute within its quarter of an hour, which is the same in every zone. */
  private List<Long> minutes() {
    return columns.get(columns.size() - 1).cells.stream().map(Candidate::minute).toList();
  }

  private static long minute(String cell) {
    DateText date = DateText.parse(DateText.isClock(cell) ? "1970-01-01 " + cell : cell);
    Unit unit = Unit.ofEpoch(Numbers.roughly(cell));
    long unix = unit == null ? 0 : ((long) Numbers.roughly(cell)) * unit.nanos;
    return (date == null ? unix : date.clock()) / Unit.MINUTES.nanos % 15;
  }
}
