/** The commands of witness groups. */
@NullMarked
package org.splicesig.cli.witness;

import org.jspecify.annotations.NullMarked;
