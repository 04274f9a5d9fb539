"""Where does a given motion put the bodies, and what does it do to the muscles' paths?"""
