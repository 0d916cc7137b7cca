/** A sealer plug-in for AWS KMS. */
@NullMarked
package org.splicesig.kms;

import org.jspecify.annotations.NullMarked;
