from pnm_ray.cli.main import main

main()
