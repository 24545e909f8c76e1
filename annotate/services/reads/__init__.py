"""What people's reads amount to, and which score each student gets."""

from annotate.services.reads.differences import Differences
from annotate.services.reads.forecast import Forecast
from annotate.services.reads.ledger import Ledger
from annotate.services.reads.measures import Measure, Quality
from annotate.services.reads.pending import Reason
from annotate.services.reads.scorebook import PENDING, Scorebook
