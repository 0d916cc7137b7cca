/**
 * What witness groups and threshold groups share: the checks that a member makes on a head, the
 * journal of the heads that it has signed, and the file of its secret. See {@code docs/journal.md}.
 */
@NullMarked
package org.splicesig.group;

import org.jspecify.annotations.NullMarked;
