release: weighbridge migrate
web: weighbridge web
worker: weighbridge worker
