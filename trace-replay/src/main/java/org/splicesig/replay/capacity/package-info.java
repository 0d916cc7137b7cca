/** Finds the highest load that one server carries, and the cores for a target rate. */
@NullMarked
package org.splicesig.replay.capacity;

import org.jspecify.annotations.NullMarked;
