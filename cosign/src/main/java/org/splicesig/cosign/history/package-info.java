/** What a group's member checks and remembers before it signs, for any kind of key. Not API. */
@NullMarked
package org.splicesig.cosign.history;

import org.jspecify.annotations.NullMarked;
