/** What a replay or a capacity search found. All of it is immutable. */
@NullMarked
package org.splicesig.replay.result;

import org.jspecify.annotations.NullMarked;
