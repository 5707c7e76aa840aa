from app.identity import credentials
from jobs.kinds import Chore

PURGE = Chore("purge", credentials.purge, lambda settings: 600)
