package org.splicesig.internal.keyfile;

import java.util.List;

/** The service by which a module lists its kinds of file. */
public interface FileKindProvider {
  List<FileKind> kinds();

  /** Returns how many providers this one builds on. Its kinds replace theirs. */
  default int depth() {
    return 0;
  }
}
